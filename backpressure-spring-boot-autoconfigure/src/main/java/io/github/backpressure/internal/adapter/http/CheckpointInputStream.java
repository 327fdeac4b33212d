package io.github.backpressure.internal.adapter.http;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

import io.github.backpressure.Checkpoints;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;

/**
 * A response body. A read that may block is a guarded wait, and the others pass a
 * checkpoint every so many bytes. It never reads ahead, which would hold back a slow
 * stream of events.
 */
final class CheckpointInputStream extends FilterInputStream {

	/**
	 * A few of a parser's buffers: little heap, even when parsed to many times its size.
	 */
	static final int BYTES_PER_CHECKPOINT = 32 * 1024;

	/** Spreads the cost of a wait over single bytes, where nothing shows as available. */
	private static final int BYTES_PER_BLIND_WAIT = 256;

	private final Function<CancellationException, IOException> abandon;

	/** The bytes that can still be read without a wait. */
	private long ready;

	private boolean reportsAvailable;

	private long sinceCheckpoint;

	private boolean ended;

	CheckpointInputStream(InputStream in, Function<CancellationException, IOException> abandon) {
		super(in);
		this.abandon = abandon;
	}

	@Override
	public int read() throws IOException {
		if (this.ready > 0 || refresh() > 0) {
			int value = this.in.read();
			count(1);
			return value;
		}
		int value = guarded(this.in::read);
		if (value >= 0 && refresh() == 0 && !this.reportsAvailable) {
			this.ready = BYTES_PER_BLIND_WAIT;
		}
		return value;
	}

	@Override
	public int read(byte[] buffer, int offset, int length) throws IOException {
		// A stream that inflates reports one byte until its end, whatever has arrived.
		if (length == 0 || (this.reportsAvailable && this.ready > 1) || refresh() > 1) {
			// A short read leaves room for checkpoints, however large the buffer.
			int read = this.in.read(buffer, offset, Math.min(length, BYTES_PER_CHECKPOINT));
			count(Math.max(0, read));
			return read;
		}
		return guarded(() -> this.in.read(buffer, offset, length));
	}

	@Override
	public long skip(long bytes) throws IOException {
		this.ready = 0;
		return this.in.skip(bytes);
	}

	private long refresh() {
		try {
			this.ready = this.in.available();
		}
		catch (IOException ex) {
			// Some streams close themselves at their end. The read tells the truth.
			this.ready = 0;
		}
		this.reportsAvailable |= this.ready > 0;
		return this.ready;
	}

	private int guarded(GatedTask.Call<Integer, IOException> read) throws IOException {
		this.ready = 0;
		this.sinceCheckpoint = 0;
		GatedTask task = this.ended ? null : GatedTask.current();
		try {
			int result = (task != null) ? task.await(Wait.STREAM, read) : read.call();
			this.ended |= result < 0;
			return result;
		}
		catch (CancellationException ex) {
			throw this.abandon.apply(ex);
		}
	}

	private void count(int read) throws IOException {
		this.ready -= read;
		this.sinceCheckpoint += read;
		if (this.sinceCheckpoint >= BYTES_PER_CHECKPOINT) {
			this.sinceCheckpoint = 0;
			try {
				Checkpoints.pass();
			}
			catch (CancellationException ex) {
				throw this.abandon.apply(ex);
			}
		}
	}

}
