package io.github.backpressure.internal.checkpoint;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.mockito.Mockito;

/** A task that never pauses, and notes what the sources of checkpoints ask of it. */
public final class RecordingTask extends GatedTask implements AfterEachCallback {

	private final List<String> events = new CopyOnWriteArrayList<>();

	private final List<ConnectionPool> pools = new CopyOnWriteArrayList<>();

	private volatile boolean cancelled;

	public volatile boolean beyondBaseline;

	/** Makes the calling thread run this task. */
	public void enter() {
		setCurrent(this);
	}

	/** Makes every further pause end as if by an interrupt. */
	public void cancel() {
		this.cancelled = true;
	}

	/** Returns what has happened since the last call. */
	public List<String> drain() {
		List<String> drained = List.copyOf(this.events);
		this.events.clear();
		return drained;
	}

	/** Returns the pool of each connection that was asked for. */
	public List<ConnectionPool> pools() {
		return this.pools;
	}

	@Override
	public void pass() {
		pause("pass");
	}

	@Override
	public void beginWait(Wait wait) {
		this.events.add(wait.name());
	}

	@Override
	public void endWait() {
		pause("end");
	}

	@Override
	public void abortWait() {
		this.events.add("abort");
	}

	@Override
	public RemoteCall beginRemoteCall() {
		return Mockito.mock(RemoteCall.class);
	}

	@Override
	public void beforeCall() {
	}

	@Override
	public boolean isBeyondBaseline() {
		return this.beyondBaseline;
	}

	@Override
	public void onAnswer(boolean refused) {
		if (refused) {
			this.events.add("refused");
		}
	}

	@Override
	public Runnable acquire(ConnectionPool pool) {
		this.events.add("acquire");
		this.pools.add(pool);
		return () -> this.events.add("release");
	}

	@Override
	public void limitPauses(Duration timeout) {
		this.events.add("limit " + timeout.toSeconds());
	}

	private void pause(String event) {
		this.events.add(event);
		if (this.cancelled) {
			throw new CancellationException();
		}
	}

	@Override
	public void afterEach(ExtensionContext context) {
		setCurrent(null);
	}

}
