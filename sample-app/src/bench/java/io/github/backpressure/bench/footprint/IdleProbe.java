package io.github.backpressure.bench.footprint;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Subject;

/** The CPU that all Java threads use once an executor has done some work and has none. */
final class IdleProbe {

	static final Metric CPU = Metric.cost("% of a core");

	private static final long SPAN_MILLIS = 3000;

	private IdleProbe() {
	}

	public static void main(String[] args) {
		Fork.measure(() -> {
			new BenchApplication(Subject.parse(args[0])).start()
				.getBean(BenchApplication.EXECUTOR, ExecutorService.class)
				.invokeAll(Collections.nCopies(1000, System::nanoTime));
			Thread.sleep(1000);
			Map<Long, Long> before = cpuNanosOfOtherThreads();
			Thread.sleep(SPAN_MILLIS);
			long used = cpuNanosOfOtherThreads().entrySet()
				.stream()
				.mapToLong((thread) -> Math.max(0, thread.getValue() - before.getOrDefault(thread.getKey(), 0L)))
				.sum();
			return Result.of(Map.of(CPU.name(), 100 * (used / 1e6) / SPAN_MILLIS));
		});
	}

	private static Map<Long, Long> cpuNanosOfOtherThreads() {
		ThreadMXBean threads = ManagementFactory.getThreadMXBean();
		return Arrays.stream(threads.getAllThreadIds())
			.filter((id) -> !threads.getThreadInfo(id).getThreadName().equals("main"))
			.boxed()
			.collect(Collectors.toMap(Function.identity(), threads::getThreadCpuTime));
	}

}
