package io.github.backpressure.bench.handoff;

import java.util.concurrent.Executor;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Peers;
import io.github.backpressure.bench.harness.Subject;

/**
 * Builds the executor that a JMH {@code subject} names, by default with a thread a core.
 */
final class Contestant {

	static final int THREADS = Runtime.getRuntime().availableProcessors();

	private Contestant() {
	}

	/** Builds ours in an application, with its meters, and a peer bare. */
	static Executor executor(String name, int capacity) {
		Subject subject = subject(name);
		return !subject.isOurs() ? Peers.create(subject, capacity, false)
				: new BenchApplication(subject).capacity(capacity)
					.start()
					.getBean(BenchApplication.EXECUTOR, Executor.class);
	}

	static Subject subject(String name) {
		return name.equals("gated") ? Subject.OURS : Subject.parse(name.contains(":") ? name : name + ":" + THREADS);
	}

}
