package io.github.backpressure.docs;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.ConstraintStrategy;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.LoadPredictor;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.constraint.TaskTracker;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.executor.StoppedMachine;
import io.github.backpressure.executor.TestExecutors;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.scheduling.annotation.Async;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class ExtendingExamplesTests {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@Test
	void quickStart() {
		this.app.with("executors.reports.type=resource-constraining")
			.withBean(ReportService.class)
			.run((context) -> assertThat(context.getBean(ReportService.class).render(7).get()).isEqualTo("Report 7"));
	}

	@Test
	void plainJava() throws Exception {
		BackpressureExecutor reports = BackpressureExecutor.builder("reports")
			.settings(QueueSettings.resourceConstraining().capacity(500).build())
			.build();
		Future<String> report = reports.submit(() -> "done");
		reports.close();
		QueueSnapshot snapshot = reports.queue().snapshot();
		assertThat(report.get()).isEqualTo("done");
		assertThat(snapshot.count(Outcome.COMPLETED)).isOne();
	}

	@Test
	void strategy() {
		ConstraintStrategy licences = (head, conditions) -> (conditions.running() < 3) ? null
				: new Objection("licences", "count", conditions.running(), 3);
		ConstraintStrategyFactory strategy = ConstraintStrategies.allOf(ConstraintStrategies.predictive(),
				(context) -> licences);
		BackpressureExecutor executor = this.executors.create(QueueSettings.resourceConstraining().noThreshold("heap"),
				(builder) -> builder.strategy("licensed", strategy));
		for (int i = 0; i < 5; i++) {
			executor.submit(this.executors::awaitRelease);
		}
		assertHeld(executor, 3, "licences");
	}

	@Test
	void predictor() {
		ResourceSampler sampler = ResourceSampler.builder().machine(new StoppedMachine()).build();
		LoadPredictor predictor = (task, learned) -> task.kind().contains("Video") ? Load.NONE.withCores(4)
				: LoadPredictor.DECLARED.predict(task, learned);
		Admission admission = Admission.builder(sampler).predictor(predictor).tracker(TaskTracker.create()).build();
		BackpressureExecutor executor = this.executors.create(QueueSettings.resourceConstraining(),
				(builder) -> builder.admission(admission));
		for (int i = 0; i < 2; i++) {
			executor.submit(this.executors::awaitRelease, new TaskProfile("Video", 0, null));
		}
		assertHeld(executor, 1, "cpu");
	}

	private static void assertHeld(BackpressureExecutor executor, int running, String resource) {
		eventually(() -> {
			QueueSnapshot snapshot = executor.queue().snapshot();
			assertThat(snapshot.running()).isEqualTo(running);
			assertThat(snapshot.heldBy()).isNotNull();
			assertThat(snapshot.heldBy().resource()).isEqualTo(resource);
		});
	}

	static class ReportService {

		@Async("reports")
		public CompletableFuture<String> render(long id) {
			return CompletableFuture.completedFuture("Report " + id);
		}

	}

}
