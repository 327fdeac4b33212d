package io.github.backpressure.internal.adapter.http;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

import io.github.backpressure.internal.checkpoint.RecordingTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class CheckpointInputStreamTests {

	private static final int SIZE = 4 * CheckpointInputStream.BYTES_PER_CHECKPOINT;

	@RegisterExtension
	final RecordingTask task = new RecordingTask();

	@BeforeEach
	void enter() {
		this.task.enter();
	}

	@Test
	void bytesThatHaveArrivedNeedNoWait() throws IOException {
		assertThat(guard(new ByteArrayInputStream(new byte[SIZE])).readNBytes(new byte[SIZE], 0, SIZE)).isEqualTo(SIZE);
		assertThat(this.task.drain()).containsExactly("pass", "pass", "pass", "pass");
	}

	@Test
	void singleBytesPassAsFewCheckpoints() throws IOException {
		assertThat(readSingly(guard(new ByteArrayInputStream(new byte[SIZE])))).isEqualTo(SIZE);
		assertThat(this.task.drain()).containsExactly("pass", "pass", "pass", "pass", "STREAM", "end");
	}

	@Test
	void singleBytesShareAWaitWhereNothingEverShowsAsAvailable() throws IOException {
		assertThat(readSingly(guard(reporting(0)))).isEqualTo(SIZE);
		assertThat(this.task.drain()).contains("STREAM").hasSizeLessThan(SIZE / 100);
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 1 })
	void readThatMayBlockIsAWait(int available) throws IOException {
		assertThat(guard(reporting(available)).read(new byte[100])).isEqualTo(100);
		assertThat(this.task.drain()).containsExactly("STREAM", "end");
	}

	private static InputStream guard(InputStream in) {
		return new CheckpointInputStream(in, IOException::new);
	}

	private static InputStream reporting(int available) {
		return new FilterInputStream(new ByteArrayInputStream(new byte[SIZE])) {

			@Override
			public int available() {
				return available;
			}

		};
	}

	private static int readSingly(InputStream in) throws IOException {
		int count = 0;
		while (in.read() >= 0) {
			count++;
		}
		return count;
	}

}
