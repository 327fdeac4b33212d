package io.github.backpressure.internal.adapter.agent;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.RemoteCall;
import io.github.backpressure.internal.checkpoint.Wait;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Makes a test's thread a task that notes its waits, and pauses as the test says. */
final class ObservedTask extends GatedTask implements BeforeEachCallback, AfterEachCallback {

	private final List<String> waits = new ArrayList<>();

	private Runnable pause = () -> {
	};

	private Runnable onWait = () -> {
	};

	private boolean inWait;

	private boolean paused;

	/** Sets what happens at the end of each wait. */
	void pauseWith(Runnable pause) {
		this.pause = pause;
	}

	/** Sets what happens at the start of each wait. */
	void onWait(Runnable onWait) {
		this.onWait = onWait;
	}

	/** Returns the waits since the last call. */
	List<String> drain() {
		List<String> drained = List.copyOf(this.waits);
		this.waits.clear();
		return this.inWait ? List.of("a wait has not ended") : drained;
	}

	@Override
	public void beginWait(Wait wait) {
		this.waits.add(wait.name());
		this.inWait = true;
		this.onWait.run();
	}

	@Override
	public void endWait() {
		this.inWait = false;
		this.paused = true;
		try {
			this.pause.run();
		}
		finally {
			this.paused = false;
		}
	}

	@Override
	public void abortWait() {
		this.inWait = false;
		this.waits.add("abort");
	}

	@Override
	public boolean isInWait() {
		return this.inWait;
	}

	@Override
	public boolean isPaused() {
		return this.paused;
	}

	@Override
	public void pass() {
	}

	@Override
	public RemoteCall beginRemoteCall() {
		throw new UnsupportedOperationException();
	}

	@Override
	public void beforeCall() {
	}

	@Override
	public void onAnswer(boolean refused) {
	}

	@Override
	public Runnable acquire(ConnectionPool pool) {
		return () -> {
		};
	}

	@Override
	public void limitPauses(Duration timeout) {
	}

	@Override
	public void beforeEach(ExtensionContext context) {
		setCurrent(this);
	}

	@Override
	public void afterEach(ExtensionContext context) {
		setCurrent(null);
	}

}
