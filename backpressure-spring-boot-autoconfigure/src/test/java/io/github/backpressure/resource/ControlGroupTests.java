package io.github.backpressure.resource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import java.util.Map;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

class ControlGroupTests {

	private static final String V2_MOUNT = "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n";

	@TempDir
	Path root;

	@Test
	void halfACoreOfVersionOneQuotaReadsFullWhenItIsUsedUp() throws IOException {
		write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n0::/\n");
		write("proc/self/mountinfo", """
				40 38 0:36 / /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset
				39 38 0:35 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro master:11 - cgroup cgroup rw,cpu,cpuacct
				""");
		write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
		write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
		assertThat(cpuLoadWithBusyCores(0.5)).isCloseTo(1.0, within(1e-6));
	}

	@Test
	void halfACoreOfVersionTwoQuotaReadsFullWhenItIsUsedUp() throws IOException {
		versionTwo("/");
		write("sys/fs/cgroup/cpu.max", "50000 100000\n");
		assertThat(cpuLoadWithBusyCores(0.5)).isCloseTo(1.0, within(1e-6));
	}

	@Test
	void idleContainerOnABusyHostReadsIdle() throws IOException {
		versionTwo("/");
		write("sys/fs/cgroup/cpu.max", "50000 100000\n");
		write("proc/stat", "cpu  900000 0 100000 0 0 0 0 0 0 0\n");
		assertThat(cpuLoadWithBusyCores(0.005)).isCloseTo(0.01, within(1e-6));
	}

	@ParameterizedTest
	@CsvSource({ "max 100000, 150000 100000, 1.5", "25000 100000, 150000 100000, 0.25", "max 100000, max 100000, 4",
			"800000 100000, max 100000, 4" })
	void tightestOfOwnQuotaParentsQuotaAndProcessorsCounts(String own, String parent, double cores) throws IOException {
		versionTwo("/pod/app");
		write("sys/fs/cgroup/pod/app/cpu.max", own);
		write("sys/fs/cgroup/pod/cpu.max", parent);
		assertThat(new CpuQuota(new Cgroups(this.root)).cores(4)).isEqualTo(cores);
	}

	@Test
	void systemWithoutControlGroupsHasAllItsProcessorsAndOnlyThePortableResources() {
		assertThat(new SystemMachine(this.root).cores()).isEqualTo(Runtime.getRuntime().availableProcessors());
		assertThat(builtInLoads()).containsOnlyKeys("cpu", "heap", "load-average");
	}

	@Test
	void pressureIsTheGroupsOwnWhereItHasIt() throws IOException {
		versionTwo("/app");
		write("sys/fs/cgroup/app/cpu.pressure",
				"some avg10=25.00 avg60=1.00 avg300=1.00 total=9\nfull avg10=3.00 avg60=0.00 avg300=0.00 total=0\n");
		write("proc/pressure/cpu", "some avg10=90.00 avg60=1.00 avg300=1.00 total=9\n");
		write("proc/pressure/io", "some avg10=50.00 avg60=1.00 avg300=1.00 total=9\n");
		assertThat(builtInLoads()).containsEntry("cpu-pressure", 0.25)
			.containsEntry("io-pressure", 0.5)
			.doesNotContainKeys("memory-pressure", "container-memory");
	}

	@Test
	void versionTwoMemoryLeavesOutPageCacheAndHeedsTheParentsLimit() throws IOException {
		versionTwo("/pod/app");
		write("sys/fs/cgroup/pod/app/memory.max", "max\n");
		write("sys/fs/cgroup/pod/memory.max", "1000\n");
		write("sys/fs/cgroup/pod/memory.current", "990\n");
		write("sys/fs/cgroup/pod/memory.stat", "anon 350\nfile 640\nshmem 50\ninactive_file 390\nactive_file 200\n");
		assertThat(builtInLoads()).containsEntry("container-memory", 0.4);
	}

	@Test
	void versionOneMemoryLeavesOutPageCache() throws IOException {
		write("proc/self/cgroup", "4:memory:/app\n");
		write("proc/self/mountinfo", "42 38 0:38 / /cgroup\\040v1/memory rw - cgroup cgroup rw,memory\n");
		write("cgroup v1/memory/memory.limit_in_bytes", "9223372036854771712\n");
		assertThat(builtInLoads()).doesNotContainKey("container-memory");
		write("cgroup v1/memory/app/memory.limit_in_bytes", "1000\n");
		write("cgroup v1/memory/app/memory.usage_in_bytes", "900\n");
		write("cgroup v1/memory/app/memory.stat",
				"inactive_file 1\nactive_file 1\ntotal_inactive_file 100\ntotal_active_file 50\n");
		assertThat(builtInLoads()).containsEntry("container-memory", 0.75);
	}

	@Test
	void versionOneMemoryHeedsTheLimitOfAParentThatIsNotMounted() throws IOException {
		write("proc/self/cgroup", "4:memory:/task/app\n");
		write("proc/self/mountinfo", "42 38 0:38 /task/app /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
		write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
		write("sys/fs/cgroup/memory/memory.usage_in_bytes", "700\n");
		String cache = "total_inactive_file 60\ntotal_active_file 40\n";
		write("sys/fs/cgroup/memory/memory.stat", "hierarchical_memory_limit 9223372036854771712\n" + cache);
		assertThat(builtInLoads()).doesNotContainKey("container-memory");
		write("sys/fs/cgroup/memory/memory.stat", "hierarchical_memory_limit 1000\n" + cache);
		assertThat(builtInLoads()).containsEntry("container-memory", 0.6);
	}

	private double cpuLoadWithBusyCores(double busyCores) {
		SimulatedMachine machine = new SimulatedMachine();
		machine.cores = new SystemMachine(this.root).cores();
		CpuMonitor monitor = new CpuMonitor(machine);
		monitor.load();
		machine.run(ResourceSampler.PERIOD, busyCores);
		return monitor.load();
	}

	private Map<String, Double> builtInLoads() {
		return new BuiltInMonitors(new SimulatedMachine(), this.root).read();
	}

	private void versionTwo(String group) throws IOException {
		write("proc/self/cgroup", "0::" + group + "\n");
		write("proc/self/mountinfo", V2_MOUNT);
	}

	private void write(String path, String content) throws IOException {
		Path file = this.root.resolve(path);
		Files.createDirectories(file.getParent());
		Files.writeString(file, content);
	}

}
