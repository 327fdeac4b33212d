package io.github.backpressure.bench.harness;

import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.executors.BlockingAdaptiveExecutor;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limiter.BlockingLimiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.resilience4j.bulkhead.ThreadPoolBulkhead;
import io.github.resilience4j.bulkhead.ThreadPoolBulkheadConfig;
import org.jboss.threads.EnhancedQueueExecutor;

import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Builds the executors that ours is compared with. They live as long as their JVM. */
public final class Peers {

	/** The default capacity of our executors, and so the queue size of the peers. */
	public static final int CAPACITY = 10_000;

	private Peers() {
	}

	/**
	 * Builds a peer.
	 * @param peer its name and size
	 * @param queueSize the queue size of a fixed pool
	 * @param sheds whether an adaptive limiter refuses work past its limit, or blocks
	 * @return the executor
	 */
	public static Executor create(Subject peer, int queueSize, boolean sheds) {
		return switch (peer.name()) {
			case "spring" -> spring(threads(peer), queueSize);
			case "jdk" -> new ThreadPoolExecutor(threads(peer), threads(peer), 1, TimeUnit.MINUTES,
					new ArrayBlockingQueue<>(queueSize));
			case "jboss" -> new EnhancedQueueExecutor.Builder().setCorePoolSize(threads(peer))
				.setMaximumPoolSize(threads(peer))
				.setMaximumQueueSize(queueSize)
				.setRegisterMBean(false)
				.build();
			case "bulkhead" -> bulkhead(threads(peer), queueSize);
			case "forkjoin" -> new ForkJoinPool(threads(peer));
			case "vegas" -> adaptive(VegasLimit.newDefault(), sheds);
			case "gradient2" -> adaptive(Gradient2Limit.newDefault(), sheds);
			case "temporal" -> new TemporalExecutor(Duration.ofMillis(peer.size()), queueSize, sheds);
			default -> throw new IllegalArgumentException("'" + peer
					+ "' is none of ours, no-agent, released, spring:N, jdk:N, jboss:N, bulkhead:N, forkjoin:N, temporal:N, vegas and gradient2");
		};
	}

	private static int threads(Subject peer) {
		if (peer.size() < 1) {
			throw new IllegalArgumentException("A fixed pool needs a size, such as " + peer.name() + ":8");
		}
		return peer.size();
	}

	private static Executor spring(int threads, int queueSize) {
		ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
		executor.setCorePoolSize(threads);
		executor.setMaxPoolSize(threads);
		executor.setQueueCapacity(queueSize);
		executor.initialize();
		return executor;
	}

	private static Executor bulkhead(int threads, int queueSize) {
		ThreadPoolBulkhead bulkhead = ThreadPoolBulkhead.of("peer",
				ThreadPoolBulkheadConfig.custom()
					.maxThreadPoolSize(threads)
					.coreThreadPoolSize(threads)
					.queueCapacity(queueSize)
					.build());
		return bulkhead::executeRunnable;
	}

	private static Executor adaptive(Limit limit, boolean sheds) {
		Limiter<Void> limiter = SimpleLimiter.newBuilder().limit(limit).build();
		return BlockingAdaptiveExecutor.newBuilder().limiter(sheds ? limiter : BlockingLimiter.wrap(limiter)).build();
	}

}
