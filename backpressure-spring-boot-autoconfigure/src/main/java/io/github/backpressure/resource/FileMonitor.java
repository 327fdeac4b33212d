package io.github.backpressure.resource;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

import io.github.backpressure.internal.support.Loads;

/**
 * Reads loads from a file on every call. A fault is logged once, and the loads that it
 * affects keep their last good value for a grace period, which hides a rewrite in
 * progress. One bad value leaves the others alone.
 */
final class FileMonitor implements ResourceMonitor {

	private static final Logger logger = System.getLogger(FileMonitor.class.getName());

	/** How a script says that it could not measure. */
	private static final Pattern UNAVAILABLE = Pattern.compile("(?i)nan|-\\d+([.,]\\d+)?%?");

	private final Path file;

	private final Duration maxAge;

	private final Duration grace;

	private final InstantSource clock;

	private final Map<String, Reading> readings = new LinkedHashMap<>();

	private Set<String> loggedResources = Set.of();

	private String loggedFault = "";

	private Instant modified = Instant.MIN;

	private Instant writtenAt = Instant.MIN;

	FileMonitor(Path file, Duration maxAge, Duration grace, InstantSource clock) {
		this.file = file.toAbsolutePath();
		this.maxAge = maxAge;
		this.grace = grace;
		this.clock = clock;
	}

	@Override
	public synchronized Map<String, Double> loads() {
		Instant now = this.clock.instant();
		try {
			LoadFile content = LoadFile.read(this.file);
			declare(content);
			checkAge(content.modified(), now);
			update(content, now);
			this.loggedFault = "";
		}
		catch (IllegalArgumentException ex) {
			String fault = String.valueOf(ex.getMessage());
			if (!fault.equals(this.loggedFault)) {
				this.loggedFault = fault;
				warn("is not used", fault);
			}
		}
		Map<String, Double> loads = new LinkedHashMap<>();
		this.readings.forEach((resource, reading) -> loads.put(resource,
				(Duration.between(reading.time(), now).compareTo(this.grace) <= 0) ? reading.load() : Double.NaN));
		return loads;
	}

	/** Learns the resource names, unless the file has no number, as if half-written. */
	private void declare(LoadFile content) {
		if (content.values().values().stream().flatMap(List::stream).anyMatch(Loads::isNumber)) {
			// Old names make room, or a file whose names change would fill the table.
			if (this.readings.size() > Loads.MAX_RESOURCES) {
				this.readings.keySet().retainAll(content.values().keySet());
			}
			content.values()
				.keySet()
				.forEach((resource) -> this.readings.putIfAbsent(resource, new Reading(Double.NaN, Instant.EPOCH)));
		}
	}

	private void checkAge(Instant modified, Instant now) {
		if (!modified.equals(this.modified)) {
			this.modified = modified;
			// A writer whose clock is ahead must not keep its file fresh for longer.
			this.writtenAt = modified.isAfter(now) ? now : modified;
		}
		if (!this.maxAge.isZero() && Duration.between(this.writtenAt, now).compareTo(this.maxAge) > 0) {
			throw new IllegalArgumentException("it is outdated: it was written at " + modified
					+ ", and its maximum age is " + this.maxAge.toSeconds() + " s");
		}
	}

	private void update(LoadFile content, Instant now) {
		Map<String, String> faults = new TreeMap<>();
		this.readings.keySet().forEach((resource) -> faults.put(resource, "it is no longer in the file"));
		content.values().forEach((resource, values) -> {
			try {
				this.readings.put(resource, new Reading(parse(values), now));
				faults.remove(resource);
			}
			catch (IllegalArgumentException ex) {
				faults.put(resource, String.valueOf(ex.getMessage()));
			}
		});
		faults.forEach((resource, fault) -> {
			if (!this.loggedResources.contains(resource)) {
				warn("gives no load for " + Loads.quote(resource), fault);
			}
		});
		this.loggedResources = faults.keySet();
	}

	private static double parse(List<String> values) {
		if (values.size() > 1) {
			throw new IllegalArgumentException(
					"it has both " + Loads.quote(values.get(0)) + " and " + Loads.quote(values.get(1)) + ": keep one");
		}
		return UNAVAILABLE.matcher(values.get(0)).matches() ? Double.NaN : Loads.parse(values.get(0));
	}

	private void warn(String effect, String fault) {
		logger.log(Level.WARNING, Loads.oneLine("Load file " + this.file + " " + effect + ": " + fault));
	}

	private record Reading(double load, Instant time) {
	}

}
