package io.github.backpressure.internal.gate;

import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

import io.github.backpressure.AdmissionSnapshot;
import io.github.backpressure.KindSnapshot;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.LoadPredictor;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.Activity;
import io.github.backpressure.resource.Machine.GarbageCollection;
import io.github.backpressure.resource.ResourceSampler;

/**
 * A gate on a machine with two cores and a heap of 1,000 MB, whose clock, threads and
 * collections a test moves by hand.
 */
final class Fixture implements Machine {

	static final long MS = 1_000_000;

	static final long MB = 1 << 20;

	static final int WINDOW = 15;

	private final Map<Thread, Long> allocated = new HashMap<>();

	private final Set<Thread> waiting = new HashSet<>();

	private long now;

	private long processBytes;

	private GarbageCollection collection;

	/** The thread of the next task. */
	Thread next = new Thread();

	boolean virtual;

	Instant startedAt = Instant.parse("2030-01-01T00:00:00Z");

	/** What other threads have allocated since the last collection. */
	long uncollectedBytes;

	/** The part of those bytes that is in large arrays, outside eden. */
	long humongousBytes;

	double directMemoryLoad;

	long maxOpenFiles = Long.MAX_VALUE;

	/** A task whose thread allocates 1 MB whenever the gate reads the clock. */
	Task litters;

	final Gates gates = new Gates(ResourceSampler.builder().machine(this).build(), LoadPredictor.DECLARED, null);

	/** Its window is fixed, and wider than the heap rules make a kind run. */
	final Gate gate = gate("queue", QueueSettings.resourceConstraining().maxConcurrency(WINDOW));

	Gate gate(String name, QueueSettings.Builder settings) {
		return this.gates.open(name, settings.minConcurrency(0).build(), "predictive",
				ConstraintStrategies.predictive());
	}

	/** Starts a task of the kind "job", if the gate lets it. */
	Task tryStart() {
		return begin(this.gate, this.gate.tryAcquire(new TaskProfile("job", 0, null)));
	}

	/** Starts a task of the kind "job", whatever the gate says. */
	Task start() {
		return start(this.gate, "job");
	}

	/** Starts such a task on a real thread, whose state the gate then sees. */
	Task startOn(Thread thread) {
		this.next = thread;
		return start();
	}

	Task start(Gate gate, String kind) {
		TaskProfile profile = new TaskProfile(kind, 0, null);
		Permit judged = gate.tryAcquire(profile);
		return begin(gate, (judged != null) ? judged : gate.acquire(profile));
	}

	private Task begin(Gate gate, Permit permit) {
		if (permit == null) {
			return null;
		}
		this.next = new Thread();
		gate.start(permit, 0, 0);
		return new Task(gate, permit);
	}

	/** Lets time pass, and has the gate look at its tasks. */
	AdmissionSnapshot look(long millis) {
		this.now += millis * MS;
		return this.gate.snapshot();
	}

	void collect(long megabytesLeft, boolean full) {
		this.collection = new GarbageCollection((this.collection != null) ? this.collection.count() + 1 : 1,
				megabytesLeft * MB, full);
		this.uncollectedBytes = 0;
		look(10);
	}

	KindSnapshot job() {
		return look(0).kinds().get("job");
	}

	@Override
	public long nanoTime() {
		if (this.litters != null) {
			this.litters.allocate(1);
		}
		return this.now;
	}

	@Override
	public long currentTimeMillis() {
		return this.startedAt.toEpochMilli() + this.now / MS;
	}

	@Override
	public double cores() {
		return 2;
	}

	@Override
	public long processCpuNanos() {
		return 0;
	}

	@Override
	public long maxHeap() {
		return 1000 * MB;
	}

	@Override
	public long usedHeap() {
		return (this.collection != null) ? this.collection.usedAfter() + this.uncollectedBytes : 0;
	}

	@Override
	public long usedOutsideEden() {
		return usedHeap() - this.uncollectedBytes + this.humongousBytes;
	}

	@Override
	public double directMemoryLoad() {
		return this.directMemoryLoad;
	}

	@Override
	public long maxOpenFiles() {
		return this.maxOpenFiles;
	}

	@Override
	public GarbageCollection lastCollection() {
		return this.collection;
	}

	@Override
	public void collectGarbage() {
	}

	@Override
	public Thread currentThread() {
		return this.next;
	}

	@Override
	public long cpuNanos(Thread thread) {
		return this.virtual ? -1 : 0;
	}

	@Override
	public long allocatedBytes(Thread thread) {
		return this.virtual ? -1 : this.allocated.getOrDefault(thread, 0L);
	}

	@Override
	public long allocatedBytes() {
		return this.processBytes;
	}

	@Override
	public Activity activity(Thread thread) {
		return this.waiting.contains(thread) ? Activity.WAITING : Activity.RUNNING;
	}

	/** A task whose steps a test takes for it. */
	final class Task {

		final Permit permit;

		private final Gate gate;

		Task(Gate gate, Permit permit) {
			this.gate = gate;
			this.permit = permit;

		}

		Task allocate(double megabytes) {
			Fixture.this.allocated.merge(this.permit.task.thread, (long) (megabytes * MB), Long::sum);
			Fixture.this.processBytes += (long) (megabytes * MB);
			return this;
		}

		/** Enters an unguarded wait, in which the gate sees it. */
		Task block() {
			Fixture.this.waiting.add(this.permit.task.thread);
			look(3);
			return this;
		}

		Task await(Wait wait) {
			this.permit.beginWait(wait);
			return this;
		}

		/** Comes to a checkpoint, which ends its guarded wait if it is in one. */
		Task pass() {
			Fixture.this.waiting.remove(this.permit.task.thread);
			this.permit.arrive(true);
			return this;
		}

		/** Asks for a connection, and returns what gives it back. */
		Runnable connect(ConnectionPool pool) {
			return this.permit.request(pool);
		}

		boolean isPaused() {
			this.permit.poll();
			return this.permit.isPaused();
		}

		void end() {
			this.gate.finish(this.permit, true);
		}

	}

}
