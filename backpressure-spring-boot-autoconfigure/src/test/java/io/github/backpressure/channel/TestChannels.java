package io.github.backpressure.channel;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.dispatch.JointShutdown;
import io.github.backpressure.executor.TestExecutors;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/** Makes channels for a test, and checks afterwards that their books balance. */
final class TestChannels implements AfterEachCallback {

	/** What a gate learns is kept by the name of its queue, so no two tests share one. */
	private static final AtomicInteger NUMBERS = new AtomicInteger();

	/** The text of each item, as its attempt starts. */
	final List<String> started = new CopyOnWriteArrayList<>();

	final List<Completion<Update, String>> completions = new CopyOnWriteArrayList<>();

	private final List<ManagedQueue> queues = new ArrayList<>();

	private final Channels channels = new Channels((builder) -> {
	}, this.queues::add);

	private final CountDownLatch release = new CountDownLatch(1);

	ChannelBuilder<Update, String> bare() {
		return this.channels.named("test" + NUMBERS.incrementAndGet(), Update.class, String.class);
	}

	/** Starts a channel that records its completions. */
	ChannelBuilder<Update, String> builder() {
		return bare().onCompletion(this.completions::add);
	}

	ChannelBuilder<Update, String> builder(int capacity, Overflow overflow) {
		return builder().transport((settings) -> settings.capacity(capacity).overflow(overflow));
	}

	/** A handler that notes its item, and waits for {@link #release()}. */
	String held(Update item, Attempt attempt) throws InterruptedException {
		this.started.add(item.text());
		assertThat(this.release.await(60, TimeUnit.SECONDS)).isTrue();
		return item.text();
	}

	void awaitStarted(String... texts) {
		eventually(() -> assertThat(this.started).containsExactlyInAnyOrder(texts));
	}

	void release() {
		this.release.countDown();
	}

	/** Returns each completion so far, as in "a completed". */
	List<String> endings() {
		return this.completions.stream()
			.map((done) -> done.item().text() + " " + done.outcome().countedAs().label())
			.toList();
	}

	static <T, R> Completion<T, R> await(Receipt<T, R> receipt) {
		return receipt.completion().orTimeout(30, TimeUnit.SECONDS).join();
	}

	static Outcome outcomeOf(Receipt<?, ?> receipt) {
		return await(receipt).outcome().countedAs();
	}

	@Override
	public void afterEach(ExtensionContext context) {
		release();
		JointShutdown.run(this.queues);
		for (ManagedQueue queue : this.queues) {
			eventually(() -> {
				QueueSnapshot snapshot = queue.snapshot();
				TestExecutors.assertBalanced(snapshot);
				assertThat(snapshot.queued() + snapshot.running()).as("work left").isZero();
				assertThat(snapshot.threads()).as("threads left").isZero();
			});
		}
	}

}
