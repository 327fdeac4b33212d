package io.github.backpressure.internal.gate;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.TreeSet;
import java.util.zip.CRC32;

import io.github.backpressure.internal.heap.Allocation;
import io.github.backpressure.internal.heap.Peak;

/**
 * What has been learned, as the properties of the learning file. Units are absolute, so
 * that a JVM with another heap or other cores reads them rightly.
 *
 * @param costs the cost of each kind of task
 * @param scalings the effect of tasks on each monitored resource
 */
public record LearnedState(List<Cost> costs, List<Scaling> scalings) {

	public static final int FORMAT = 1;

	/** Returns the format version that the properties claim. */
	public static int formatOf(Properties properties) {
		return Integer.parseInt(text(properties, "format"));
	}

	/**
	 * Reads properties of the current format.
	 * @throws IllegalArgumentException if they are damaged
	 */
	public static LearnedState from(Properties properties) {
		if (!checksum(properties).equals(text(properties, "checksum"))) {
			throw new IllegalArgumentException("its checksum does not match its entries");
		}
		List<Cost> costs = new ArrayList<>();
		for (String at; properties.containsKey((at = "kind." + costs.size() + ".") + "name");) {
			double bytes = number(properties, at + "allocated-bytes");
			double largest = number(properties, at + "largest-bytes", bytes);
			Peak peak = new Peak(largest, number(properties, at + "recent-largest-bytes", largest),
					(long) number(properties, at + "recent-since-millis", 0));
			costs.add(new Cost(text(properties, at + "queue"), text(properties, at + "name"),
					number(properties, at + "run-nanos"), number(properties, at + "cpu-nanos"),
					new Allocation(bytes, peak, Math.min(1, number(properties, at + "keep"))),
					(int) number(properties, at + "window", 0)));
		}
		List<Scaling> scalings = new ArrayList<>();
		for (String at; properties.containsKey((at = "resource." + scalings.size() + ".") + "name");) {
			scalings.add(new Scaling(text(properties, at + "name"), number(properties, at + "factor"),
					number(properties, at + "lag-seconds")));
		}
		return new LearnedState(costs, scalings);
	}

	public Properties toProperties() {
		Properties properties = new Properties();
		for (int i = 0; i < this.costs.size(); i++) {
			Cost cost = this.costs.get(i);
			String at = "kind." + i + ".";
			properties.setProperty(at + "queue", cost.queue());
			properties.setProperty(at + "name", cost.kind());
			properties.setProperty(at + "run-nanos", Long.toString(Math.round(cost.wallNanos())));
			properties.setProperty(at + "cpu-nanos", Long.toString(Math.round(cost.cpuNanos())));
			properties.setProperty(at + "window", Integer.toString(cost.window()));
			Allocation allocation = cost.allocation();
			properties.setProperty(at + "allocated-bytes", Long.toString(Math.round(allocation.bytes())));
			properties.setProperty(at + "largest-bytes", Long.toString(Math.round(allocation.largest().value())));
			properties.setProperty(at + "recent-largest-bytes",
					Long.toString(Math.round(allocation.largest().recent())));
			properties.setProperty(at + "recent-since-millis", Long.toString(allocation.largest().sinceMillis()));
			// The format requires this entry, and any of the bytes may follow a wait.
			properties.setProperty(at + "late-bytes", Long.toString(Math.round(allocation.bytes())));
			properties.setProperty(at + "keep", Double.toString(allocation.keep()));
		}
		for (int i = 0; i < this.scalings.size(); i++) {
			Scaling scaling = this.scalings.get(i);
			String at = "resource." + i + ".";
			properties.setProperty(at + "name", scaling.resource());
			properties.setProperty(at + "factor", Double.toString(scaling.factor()));
			properties.setProperty(at + "lag-seconds", Double.toString(scaling.lagSeconds()));
		}
		properties.setProperty("format", Integer.toString(FORMAT));
		properties.setProperty("checksum", checksum(properties));
		return properties;
	}

	/**
	 * Covers the entries and not the bytes, so that a change of line endings is no
	 * damage.
	 */
	private static String checksum(Properties properties) {
		CRC32 crc = new CRC32();
		for (String key : new TreeSet<>(properties.stringPropertyNames())) {
			if (key.startsWith("kind.") || key.startsWith("resource.")) {
				crc.update((key + "=" + text(properties, key) + "\n").getBytes(StandardCharsets.UTF_8));
			}
		}
		return Long.toHexString(crc.getValue());
	}

	private static String text(Properties properties, String key) {
		String value = properties.getProperty(key);
		if (value == null) {
			throw new IllegalArgumentException("it has no '" + key + "'");
		}
		return value.strip();
	}

	private static double number(Properties properties, String key, double ifAbsent) {
		return properties.containsKey(key) ? number(properties, key) : ifAbsent;
	}

	private static double number(Properties properties, String key) {
		double value = Double.parseDouble(text(properties, key));
		if (!(value >= 0) || Double.isInfinite(value)) {
			throw new IllegalArgumentException("its '" + key + "' is " + value);
		}
		return value;
	}

	public record Cost(String queue, String kind, double wallNanos, double cpuNanos, Allocation allocation,
			int window) {

	}

	public record Scaling(String resource, double factor, double lagSeconds) {
	}

}
