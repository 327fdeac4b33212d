package io.github.backpressure.bench.endurance;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

import static org.awaitility.Awaitility.await;

/** Asks for thumbnails at a fixed rate, whatever the answers, and counts those. */
final class Traffic {

	final AtomicLong sent = new AtomicLong();

	final AtomicLong accepted = new AtomicLong();

	final AtomicLong refused = new AtomicLong();

	final Set<Integer> otherStatuses = ConcurrentHashMap.newKeySet();

	private final AtomicLong ended = new AtomicLong();

	private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor((task) -> {
		Thread thread = new Thread(task, "traffic");
		thread.setDaemon(true);
		return thread;
	});

	Traffic(Sample sample, double perSecond) {
		this.timer.scheduleAtFixedRate(() -> request(sample), 0, Math.round(1e9 / perSecond), TimeUnit.NANOSECONDS);
	}

	private void request(Sample sample) {
		sample.send("POST", "/photos/" + this.sent.incrementAndGet() + "/thumbnail")
			.whenComplete((response, failure) -> {
				if (failure == null) {
					switch (response.statusCode()) {
						case 202 -> this.accepted.incrementAndGet();
						case 503 -> this.refused.incrementAndGet();
						default -> this.otherStatuses.add(response.statusCode());
					}
				}
				this.ended.incrementAndGet();
			});
	}

	/** Sends no more, and waits for the outstanding answers. */
	void stop() {
		this.timer.shutdown();
		await().atMost(1, TimeUnit.MINUTES)
			.until(() -> this.timer.isTerminated() && this.ended.get() == this.sent.get());
	}

}
