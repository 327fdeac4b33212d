package io.github.backpressure.docs;

import java.util.ArrayList;
import java.util.List;

import io.github.backpressure.Checkpoints;
import io.github.backpressure.internal.checkpoint.RecordingTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static org.assertj.core.api.Assertions.assertThat;

class CheckpointExamplesTests {

	@RegisterExtension
	final RecordingTask task = new RecordingTask();

	@Test
	void anotherClientAndALongLoop() {
		Store store = (key) -> List.of(key, key);
		String key = "a";
		List<String> report = new ArrayList<>();
		this.task.enter();
		List<String> lines = Checkpoints.await(() -> store.fetch(key));
		for (String line : lines) {
			Checkpoints.pass();
			report.add(render(line));
		}
		assertThat(report).containsExactly("<a>", "<a>");
		assertThat(this.task.drain()).containsExactly("CALL", "end", "pass", "pass");
	}

	private static String render(String line) {
		return "<" + line + ">";
	}

	interface Store {

		List<String> fetch(String key);

	}

}
