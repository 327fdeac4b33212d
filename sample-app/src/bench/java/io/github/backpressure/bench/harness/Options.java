package io.github.backpressure.bench.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

import org.springframework.util.StringUtils;

/**
 * The {@code bench.*} system properties.
 *
 * @param seed decides all sizes and times
 * @param workloads the names or groups to run; all if empty
 * @param runs how often ours and the finalists run
 * @param quick whether to run once, against Spring's pool at a guessed size
 * @param coldOnly whether to skip the warm batch
 * @param only the subjects to run side by side, such as {@code ours} and
 * {@code spring:12}; if empty, ours runs against the best peer
 * @param java the binary for the measured JVMs
 * @param jvm further flags for the measured JVMs
 * @param maxSize the largest pool that a sweep tries
 * @param scale multiplies the number of jobs
 * @param live the share of the heap that other data keeps live
 * @param hog whether another thread keeps a core busy
 * @param trace whether to print the state of our queue as it works
 * @param output the directory for the table and the chart
 * @param draws the numbers of the drawn workloads to run
 * @param released the autoconfigure jar of another build, for the subject
 * {@code released}
 * @param postgres the directory of PostgreSQL's programs, where they are not found
 */
public record Options(long seed, List<String> workloads, int runs, boolean quick, boolean coldOnly, List<String> only,
		String java, List<String> jvm, int maxSize, double scale, double live, boolean hog, boolean trace, Path output,
		List<Integer> draws, Optional<Path> released, Optional<Path> postgres) {

	private static final List<String> PASSED_ON = List.of("bench.", "backpressure.", "logging.");

	public Options {
		if (runs < 1 || maxSize < 1 || !(scale > 0) || !(live >= 0 && live < 1)) {
			throw new IllegalArgumentException(
					"bench.runs, bench.max-size and bench.scale must be positive, and bench.live from 0 to below 1");
		}
		if (draws.isEmpty() || draws.stream().anyMatch((number) -> number < 1)) {
			throw new IllegalArgumentException("bench.draws and bench.draw must be positive");
		}
		if (released.isPresent() && !Files.exists(released.get())) {
			throw new IllegalArgumentException("bench.released: there is no " + released.get());
		}
	}

	public static Options fromSystemProperties() {
		boolean quick = flag("quick");
		return new Options(Long.parseLong(text("seed", "1")), words("workloads", ","),
				Integer.parseInt(text("runs", quick ? "1" : "3")), quick, flag("cold-only"), words("only", ","),
				text("java", Path.of(System.getProperty("java.home"), "bin", "java").toString()), words("jvm", " "),
				Integer.parseInt(text("max-size", "1024")), Double.parseDouble(text("scale", "1")),
				Double.parseDouble(text("live", "0")), flag("hog"), flag("trace"),
				Path.of(text("output", "target/bench")), drawNumbers(), path("released"), path("postgres"));
	}

	/** Returns {@code bench.runs} if it is set, and otherwise a group's own default. */
	public int runsOr(int fallback) {
		return (this.quick || flag("runs")) ? this.runs : fallback;
	}

	/** Returns a stream of its own for each name, decided by the seed. */
	public Random random(String name) {
		// Random's first draws are alike for neighbouring seeds.
		return new Random(new SplittableRandom(1_000_003 * this.seed + name.hashCode()).nextLong());
	}

	/** Returns the seconds after which a run of a fixed workload is cut off. */
	public double limitSeconds() {
		return 120 * Math.max(1, this.scale);
	}

	/** Returns the flags of a measured JVM. Of two heap sizes, the later one counts. */
	public List<String> jvmFlags() {
		List<String> flags = new ArrayList<>(List.of("-Xmx512m", "-XX:+ExitOnOutOfMemoryError"));
		flags.addAll(this.jvm);
		flags.addAll(properties());
		return flags;
	}

	/** Returns the system properties that measured JVMs inherit, as flags. */
	public List<String> properties() {
		return System.getProperties()
			.stringPropertyNames()
			.stream()
			.filter((name) -> PASSED_ON.stream().anyMatch(name::startsWith) && !name.equals("bench.output"))
			.sorted()
			.map((name) -> "-D" + name + "=" + System.getProperty(name))
			.toList();
	}

	private static List<Integer> drawNumbers() {
		List<Integer> chosen = words("draw", ",").stream().map(Integer::valueOf).toList();
		return !chosen.isEmpty() ? chosen
				: IntStream.rangeClosed(1, Integer.parseInt(text("draws", "40"))).boxed().toList();
	}

	private static Optional<Path> path(String name) {
		return Optional.ofNullable(System.getProperty("bench." + name)).map(Path::of);
	}

	private static String text(String name, String fallback) {
		return System.getProperty("bench." + name, fallback);
	}

	private static boolean flag(String name) {
		return !text(name, "false").equals("false");
	}

	private static List<String> words(String name, String delimiter) {
		return List.of(StringUtils.tokenizeToStringArray(text(name, ""), delimiter));
	}

}
