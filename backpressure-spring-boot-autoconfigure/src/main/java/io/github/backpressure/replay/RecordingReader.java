package io.github.backpressure.replay;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

import io.github.backpressure.QueueOrder;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.replay.Recording.Background;
import io.github.backpressure.replay.Recording.RecordedQueue;

/** Reads the library's events from a flight recording, and passes over all others. */
final class RecordingReader {

	/** This many events fit in a heap of 512 MB. */
	static final int MAX_EVENTS = 1_000_000;

	static final Duration MAX_SPAN = Duration.ofHours(24);

	private static final String TASK = "backpressure.Task";

	private static final String LOAD = "backpressure.Load";

	private static final byte[] MAGIC = { 'F', 'L', 'R', 0 };

	/** Where a chunk's header has a byte that is zero once the chunk is complete. */
	private static final int STATE_OFFSET = 64;

	private final Recording recording = new Recording();

	private final Map<TaskProfile, TaskProfile> profiles = new HashMap<>();

	private final Path file;

	private final int maxEvents;

	RecordingReader(Path file, int maxEvents) {
		this.file = file;
		this.maxEvents = maxEvents;
	}

	Recording read() throws IOException {
		checkHeader();
		if (readEvents() > this.maxEvents) {
			throw problem("has more than " + this.maxEvents + " task and load events; record a shorter time");
		}
		if (this.recording.tasks.isEmpty() || this.recording.backgrounds.isEmpty()) {
			throw problem(("has no %s; record with +%s#enabled=true,+%s#enabled=true "
					+ "while a resource-constraining queue runs tasks")
				.formatted(this.recording.tasks.isEmpty() ? "task that ran" : "load events", TASK, LOAD));
		}
		if (this.recording.end() - this.recording.start() > MAX_SPAN.toNanos()) {
			throw problem("spans more than " + MAX_SPAN.toHours() + " hours; record a shorter time");
		}
		return this.recording;
	}

	private void checkHeader() throws IOException {
		if (!Files.isRegularFile(this.file) || !Files.isReadable(this.file)) {
			throw problem(Files.exists(this.file) ? "is not a readable file" : "does not exist");
		}
		byte[] header;
		try (InputStream in = Files.newInputStream(this.file)) {
			header = in.readNBytes(STATE_OFFSET + 1);
		}
		if (header.length == 0) {
			throw problem("is empty; a recording is written when it stops, or by jcmd <pid> JFR.dump name=<recording>");
		}
		if (!Arrays.equals(Arrays.copyOf(header, MAGIC.length), MAGIC)) {
			throw problem("is not a flight recording");
		}
		// Some JDKs read a part of such a file in silence, and others wait and fail.
		if (header.length > STATE_OFFSET && header[STATE_OFFSET] != 0) {
			throw problem("was never finished by its JVM; use a file written by jcmd <pid> JFR.dump name=<recording>");
		}
	}

	private int readEvents() throws IOException {
		int count = 0;
		try (RecordingFile events = new RecordingFile(this.file)) {
			while (count <= this.maxEvents && events.hasMoreEvents()) {
				count += add(events.readEvent()) ? 1 : 0;
			}
		}
		catch (IOException | RuntimeException | InternalError ex) {
			throw new IOException(this.file + " is cut short or damaged (" + ex + ")", ex);
		}
		return count;
	}

	private boolean add(RecordedEvent event) {
		String type = event.getEventType().getName();
		if (!type.equals(TASK) && !type.equals(LOAD)) {
			return false;
		}
		RecordedQueue queue = this.recording.queue(event.getString("queue"));
		long at = ChronoUnit.NANOS.between(Instant.EPOCH, event.getEndTime());
		if (type.equals(LOAD)) {
			addLoad(event, queue, at);
		}
		else if (event.getString("outcome").equals("ran")) {
			addTask(event, queue, at);
		}
		else {
			queue.unstartedByOutcome.merge(event.getString("outcome"), 1, Integer::sum);
		}
		return true;
	}

	private void addTask(RecordedEvent event, RecordedQueue queue, long endedAt) {
		long startedAt = endedAt - Math.max(0, event.getLong("runTime"));
		Span span = new Span(startedAt - Math.max(0, event.getLong("waitTime")), startedAt, endedAt);
		Load load = new Load(event.getDouble("declaredCores"), event.getLong("declaredHeap"), Map.of());
		TaskProfile profile = new TaskProfile(event.getString("kind"), event.getInt("priority"),
				load.equals(Load.NONE) ? null : load);
		queue.history.spans.add(span);
		this.recording.tasks.add(new RecordedTask(queue.name, this.profiles.computeIfAbsent(profile, (key) -> key),
				span, event.getLong("cpuTime"), Math.max(0, event.getLong("allocated")), event.getLong("allocatedLate"),
				event.getDouble("keep"), optionalNanos(event, "guardedTime"), optionalNanos(event, "pausedTime")));
	}

	/** A recording from before checkpoints has no such fields. */
	private static long optionalNanos(RecordedEvent event, String field) {
		return event.hasField(field) ? Math.max(0, event.getLong(field)) : 0;
	}

	private void addLoad(RecordedEvent event, RecordedQueue queue, long at) {
		String resource = event.getString("resource");
		double threshold = event.getDouble("threshold");
		if (Double.isNaN(threshold)) {
			// The threshold was removed while the event was being written.
			return;
		}
		queue.history.add(resource,
				new Reading(at, event.getDouble("measured"), event.getDouble("predicted"), threshold));
		this.recording.backgrounds.put(at, new Background(event.getDouble("cores"), event.getDouble("foreignCores"),
				event.getLong("maxHeap"), event.getLong("baseHeap")));
		// Each thread's events are stored together, so the file is not in order of time.
		if (queue.history.readingsOf(resource).lastKey() == at) {
			queue.strategy = event.getString("strategy");
			queue.settings.threshold(resource, threshold)
				.minConcurrency(event.getInt("minConcurrency"))
				.maxConcurrency(event.getInt("maxConcurrency"))
				.order(event.getBoolean("prioritized") ? QueueOrder.PRIORITY : QueueOrder.FIFO);
		}
	}

	private IOException problem(String problem) {
		return new IOException(this.file + " " + problem);
	}

}
