package io.github.backpressure.bench.endurance;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.bench.harness.Child;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.LearningFile;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.executor.BackpressureExecutor;

import static org.assertj.core.api.Assertions.assertThat;

/** Sends SIGKILL to a process that does little but write its learning file. */
final class Kills {

	private static final int KINDS = 200;

	private Kills() {
	}

	static void run(int times) throws Exception {
		Path file = Child.DIRECTORY.resolve("learning.properties");
		Path draft = Child.DIRECTORY.resolve("learning.properties.tmp");
		Files.deleteIfExists(file);
		Random random = new Random(1);
		int midWrite = 0;
		for (int i = 0; i <= times; i++) {
			try (Child jvm = new Child("kill", Writer.class, List.of(file.toString()))) {
				assertThat(Integer.parseInt(jvm.awaitOutput("Read (\\d+) kinds"))).as("kinds read after %d kills", i)
					.isEqualTo((i == 0) ? 0 : KINDS);
				jvm.awaitOutput("(Saved)");
				assertThat(jvm.output()).doesNotContain("WARN");
				Thread.sleep(random.nextInt(100));
			}
			// The draft exists from the start of a write until its rename.
			midWrite += (i < times && Files.exists(draft)) ? 1 : 0;
		}
		assertThat(midWrite).as("kills that hit a write").isPositive();
		System.out.printf("SIGKILL: the file was read in full after each of %d kills, %d of them during a write%n",
				times, midWrite);
	}

	/** Says what it has read, and then learns and saves without a break. */
	static final class Writer {

		private Writer() {
		}

		public static void main(String[] args) {
			Child.dieWithParent();
			LearningFile file = LearningFile.open(Path.of(args[0]), Admission.shared());
			BackpressureExecutor executor = BackpressureExecutor.builder("learner")
				.settings(QueueSettings.resourceConstraining().build())
				.build();
			System.out.println("Read " + executor.queue().snapshot().admission().kinds().size() + " kinds");
			for (long i = 0;; i++) {
				executor.submit(() -> new byte[1024], new TaskProfile("kind-" + i % KINDS, 0, null)).join();
				if (i >= KINDS) {
					file.save();
				}
				if (i == KINDS) {
					System.out.println("Saved");
				}
			}
		}

	}

}
