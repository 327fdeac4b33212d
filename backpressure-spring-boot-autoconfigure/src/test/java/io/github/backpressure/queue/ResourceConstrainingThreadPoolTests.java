package io.github.backpressure.queue;

import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.LoadAware;
import io.github.backpressure.constraint.Prioritized;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.queue.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class ResourceConstrainingThreadPoolTests {

	@RegisterExtension
	final Rig rig = new Rig();

	private final AtomicInteger runs = new AtomicInteger();

	private final ResourceConstrainingQueue<Runnable> queue = this.rig.switched().build();

	private ThreadPoolExecutor pool = new ResourceConstrainingThreadPool(4, this.queue);

	@AfterEach
	void leavesNoThreadAndNoPermit() throws InterruptedException {
		this.pool.shutdownNow();
		assertThat(this.pool.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
		assertThat(this.rig.running()).isZero();
	}

	@Test
	void freshPoolRunsNothingWhileTheGateIsShut() {
		assertThatTheGateHoldsNewTasks();
	}

	@Test
	void workerThatDiedOrRetiredIsReplacedBehindTheGate() {
		this.pool.setKeepAliveTime(1, TimeUnit.MILLISECONDS);
		this.pool.execute(() -> {
			throw new IllegalStateException("ends its worker");
		});
		await().until(() -> this.pool.getCompletedTaskCount() == 1 && this.pool.getPoolSize() == 0);
		assertThatTheGateHoldsNewTasks();
	}

	private void assertThatTheGateHoldsNewTasks() {
		this.rig.shut();
		IntStream.range(0, 6).forEach((i) -> this.pool.execute(this.runs::incrementAndGet));
		await().until(() -> this.queue.heldBy() != null);
		assertThat(this.queue).hasSize(6);
		assertThat(this.runs).hasValue(0);
		this.rig.open();
		await().until(() -> this.runs.get() == 6 && this.rig.running() == 0);
	}

	@Test
	void workersThatRetiredWhileTheGateWasShutComeBack() throws InterruptedException {
		this.pool.setKeepAliveTime(50, TimeUnit.MILLISECONDS);
		this.rig.shut();
		CountDownLatch together = new CountDownLatch(4);
		IntStream.range(0, 4).forEach((i) -> this.pool.submit(() -> {
			together.countDown();
			return together.await(1, TimeUnit.DAYS);
		}));
		await().until(() -> this.pool.getPoolSize() == 1);
		this.rig.open();
		assertThat(together.await(30, TimeUnit.SECONDS)).isTrue();
	}

	@Test
	void classLoadAndPrioritySurviveEveryWayToSubmit() throws Exception {
		List<TaskProfile> judged = new CopyOnWriteArrayList<>();
		this.rig.allows = judged::add;
		Job job = new Job(7, new CopyOnWriteArrayList<>());
		this.pool.submit((Callable<Integer>) job).get();
		this.pool.submit((Runnable) job).get();
		this.pool.invokeAll(List.of(job));
		this.pool.invokeAny(List.of(job));
		assertThat(judged).containsOnly(new TaskProfile(Job.class.getName(), 7, job.load()));
		await().until(() -> this.queue.admission().kinds().get(Job.class.getName()).samples() == 4);
	}

	@Test
	void priorityDelegateOrdersSubmittedTasks() {
		Comparator<Runnable> highestFirst = Comparator.comparing((task) -> -TaskProfile.of(task).priority());
		this.pool = new ResourceConstrainingThreadPool(1,
				this.rig.switched().build(new PriorityBlockingQueue<>(16, highestFirst)));
		this.rig.shut();
		List<Integer> order = new CopyOnWriteArrayList<>();
		IntStream.of(1, 3, 2).forEach((priority) -> this.pool.submit((Runnable) new Job(priority, order)));
		this.rig.open();
		await().untilAsserted(() -> assertThat(order).containsExactly(3, 2, 1));
	}

	@Test
	void coreSizeIsAlsoTheMaximum() {
		for (int threads : new int[] { 12, 2 }) {
			this.pool.setCorePoolSize(threads);
			assertThat(List.of(this.pool.getCorePoolSize(), this.pool.getMaximumPoolSize())).containsOnly(threads);
		}
	}

	@Test
	void cancelledTaskTeachesNothing() {
		this.rig.shut();
		this.pool.submit((Runnable) new Job(0, List.of())).cancel(false);
		this.rig.open();
		await().until(() -> this.pool.getCompletedTaskCount() == 1);
		assertThat(this.queue.admission().kinds().get(Job.class.getName()).samples()).isZero();
	}

	@Test
	void shutdownRunsHeldTasksOnceTheGateOpens() throws InterruptedException {
		this.rig.shut();
		IntStream.range(0, 6).forEach((i) -> this.pool.execute(this.runs::incrementAndGet));
		this.pool.shutdown();
		assertThatExceptionOfType(RejectedExecutionException.class)
			.isThrownBy(() -> this.pool.execute(this.runs::incrementAndGet));
		assertThat(this.pool.isTerminated()).isFalse();
		this.rig.open();
		assertThat(this.pool.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
		assertThat(this.runs).hasValue(6);
	}

	@Test
	void shutdownNowReturnsHeldTasksInOrder() {
		this.rig.shut();
		List<Future<Integer>> futures = IntStream.range(0, 6).mapToObj((i) -> this.pool.submit(() -> i)).toList();
		assertThat(this.pool.shutdownNow()).isEqualTo(futures);
	}

	@Test
	void everyTaskThatRacesShutdownIsRunReturnedOrRefused() throws Exception {
		Callable<Integer> produce = () -> {
			for (int accepted = 0;; accepted++) {
				try {
					this.pool.execute(this.runs::incrementAndGet);
				}
				catch (RejectedExecutionException ex) {
					return accepted;
				}
			}
		};
		List<Future<Integer>> producers = List.of(this.rig.start(produce), this.rig.start(produce));
		await().until(() -> this.runs.get() > 100);
		int returned = this.pool.shutdownNow().size();
		int accepted = producers.get(0).get() + producers.get(1).get();
		assertThat(this.pool.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
		assertThat(this.runs.get() + returned).isEqualTo(accepted);
	}

	@Test
	void fullQueueRefusesAndNoPolicyMayBypassTheGate() {
		this.pool = new ResourceConstrainingThreadPool(4, this.rig.switched().build(new ArrayBlockingQueue<>(1)));
		this.rig.shut();
		this.pool.execute(this.runs::incrementAndGet);
		assertThatExceptionOfType(RejectedExecutionException.class)
			.isThrownBy(() -> this.pool.execute(this.runs::incrementAndGet));
		assertThatIllegalArgumentException()
			.isThrownBy(() -> this.pool.setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy()));
		assertThatIllegalArgumentException()
			.isThrownBy(() -> this.pool.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardOldestPolicy()));
	}

	@Test
	void taskIsNotLeftQueuedWhenNoThreadCanStart() {
		this.pool.setThreadFactory((worker) -> {
			throw new IllegalStateException("no threads");
		});
		assertThatIllegalStateException().isThrownBy(() -> this.pool.execute(this.runs::incrementAndGet));
		assertThat(this.queue).isEmpty();
	}

	private record Job(int priority,
			List<Integer> order) implements Runnable, Callable<Integer>, LoadAware, Prioritized {

		@Override
		public void run() {
			this.order.add(this.priority);
		}

		@Override
		public Integer call() {
			return this.priority;
		}

		@Override
		public Load load() {
			return Load.NONE.withCores(0.25);
		}

	}

}
