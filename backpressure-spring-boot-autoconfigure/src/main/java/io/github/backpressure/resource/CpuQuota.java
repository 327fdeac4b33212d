package io.github.backpressure.resource;

import java.nio.file.Path;
import java.util.List;

/** The tightest CPU limit on the process's control group and its parents. */
final class CpuQuota {

	private final List<Path> v1;

	private final List<Path> v2;

	CpuQuota(Cgroups cgroups) {
		this.v1 = cgroups.v1("cpu");
		this.v2 = this.v1.isEmpty() ? cgroups.v2() : List.of();
	}

	/** Reads the limit in cores, which is at most the given number of processors. */
	double cores(int processors) {
		double cores = processors;
		for (Path group : this.v1) {
			cores = tighter(cores, SystemFiles.number(group.resolve("cpu.cfs_quota_us"), 0)
					/ SystemFiles.number(group.resolve("cpu.cfs_period_us"), 0));
		}
		for (Path group : this.v2) {
			Path limit = group.resolve("cpu.max");
			cores = tighter(cores, SystemFiles.number(limit, 0) / SystemFiles.number(limit, 1));
		}
		return cores;
	}

	private static double tighter(double cores, double quota) {
		return (quota > 0 && quota < cores) ? quota : cores;
	}

}
