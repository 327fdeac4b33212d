package io.github.backpressure.internal.adapter.http;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;

import org.jspecify.annotations.Nullable;

/**
 * A response's body that can go on arriving, into a temporary file, while its reader is
 * paused. Until then, and once the reader has caught up, reads go straight to the source.
 * <p>
 * One thread at a time uses the source: the reader while {@code reading}, or the
 * {@code receiver}. The monitor guards every field, and is not held while either waits
 * for the source. The reader gets the file's bytes, then {@code unwritten}, then the end
 * or the failure that the receiver met.
 */
final class Spool extends InputStream {

	/**
	 * Bounds the disk that an endless stream takes. Beyond it, the server has to wait.
	 */
	static final long MAX_BYTES = 256L * 1024 * 1024;

	private final InputStream source;

	private final long maxBytes;

	/** The reader's own. */
	private final byte[] one = new byte[1];

	private @Nullable RandomAccessFile file;

	private @Nullable File path;

	private long readAt;

	private long writeAt;

	/** What had been received when the disk refused it. */
	private InputStream unwritten = nullInputStream();

	private @Nullable Thread receiver;

	private boolean reading;

	private boolean caughtUp;

	private boolean ended;

	private @Nullable IOException failure;

	private boolean closed;

	private Runnable afterReceiving = () -> {
	};

	Spool(InputStream source, long maxBytes) {
		this.source = source;
		this.maxBytes = maxBytes;
	}

	@Override
	public int read() throws IOException {
		return (read(this.one, 0, 1) > 0) ? Byte.toUnsignedInt(this.one[0]) : -1;
	}

	@Override
	public int read(byte[] buffer, int offset, int length) throws IOException {
		if (length == 0) {
			return 0;
		}
		synchronized (this) {
			awaitReceiver();
			if (this.file != null && this.readAt < this.writeAt) {
				this.file.seek(this.readAt);
				int read = this.file.read(buffer, offset, (int) Math.min(length, this.writeAt - this.readAt));
				this.readAt += read;
				if (this.readAt == this.writeAt) {
					deleteFile();
				}
				return read;
			}
			if (this.unwritten.available() > 0) {
				return this.unwritten.read(buffer, offset, length);
			}
			if (this.failure != null) {
				throw this.failure;
			}
			if (this.ended) {
				return -1;
			}
			this.reading = true;
		}
		try {
			return this.source.read(buffer, offset, length);
		}
		finally {
			synchronized (this) {
				this.reading = false;
			}
		}
	}

	/** Lasts as long as the read of the source that it stands for. */
	private void awaitReceiver() throws IOException {
		while (this.receiver != null && this.readAt == this.writeAt && !this.closed) {
			this.caughtUp = true;
			try {
				wait();
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
				throw new InterruptedIOException("Interrupted while waiting for the response's body");
			}
		}
	}

	@Override
	public synchronized int available() throws IOException {
		int received = (int) (this.writeAt - this.readAt) + this.unwritten.available();
		return (received > 0 || this.receiver != null || this.ended) ? received : this.source.available();
	}

	/**
	 * Receives on the calling thread, until the reader catches up or the file is full.
	 */
	void receive() {
		if (!beginReceiving()) {
			return;
		}
		try {
			byte[] piece = new byte[CheckpointInputStream.BYTES_PER_CHECKPOINT];
			boolean more = true;
			while (more) {
				more = store(piece, this.source.read(piece));
			}
		}
		catch (IOException | RuntimeException | Error ex) {
			synchronized (this) {
				this.failure = (ex instanceof IOException io) ? io : new IOException(ex);
			}
		}
		finally {
			endReceiving().run();
		}
	}

	private synchronized boolean beginReceiving() {
		this.caughtUp = false;
		if (this.receiver != null || this.reading || this.closed || this.ended || this.failure != null
				|| this.writeAt >= this.maxBytes || this.unwritten instanceof ByteArrayInputStream) {
			return false;
		}
		this.receiver = Thread.currentThread();
		return true;
	}

	/** Returns whether to receive more. */
	private synchronized boolean store(byte[] piece, int length) {
		this.ended = length < 0;
		if (this.ended || this.closed) {
			return false;
		}
		try {
			if (this.file == null) {
				this.path = Files.createTempFile("backpressure-", ".body").toFile();
				this.file = new RandomAccessFile(this.path, "rw");
				// Where an open file can be deleted, not even a crash leaves it behind.
				this.path = this.path.delete() ? null : this.path;
			}
			this.file.seek(this.writeAt);
			this.file.write(piece, 0, length);
			this.writeAt += length;
		}
		catch (IOException ex) {
			this.unwritten = new ByteArrayInputStream(piece, 0, length);
			return false;
		}
		notifyAll();
		return !this.caughtUp && this.writeAt < this.maxBytes;
	}

	private synchronized Runnable endReceiving() {
		this.receiver = null;
		notifyAll();
		// An interrupt was meant for the read, and not for closing.
		Thread.interrupted();
		return this.afterReceiving;
	}

	@Override
	public void close() throws IOException {
		if (!discard(this::closeSource)) {
			this.source.close();
		}
	}

	/** Closes the source, whose failure is of no use once its bytes are not wanted. */
	void closeSource() {
		try {
			this.source.close();
		}
		catch (IOException ex) {
			// The connection is gone either way.
		}
	}

	/**
	 * Drops what has been received. Most clients cannot close a body that another thread
	 * is reading, so a receiver is interrupted and left to do the closing.
	 * @return false if there is no receiver, and the caller has to close
	 */
	synchronized boolean discard(Runnable closing) {
		this.closed = true;
		if (this.file != null || this.receiver != null) {
			// A later read must not take what is dropped for the end.
			this.failure = new IOException("The response is closed");
		}
		deleteFile();
		if (this.receiver == null) {
			return false;
		}
		Runnable earlier = this.afterReceiving;
		this.afterReceiving = () -> {
			earlier.run();
			closing.run();
		};
		this.receiver.interrupt();
		notifyAll();
		return true;
	}

	private void deleteFile() {
		try {
			if (this.file != null) {
				this.file.close();
			}
			if (this.path != null) {
				Files.deleteIfExists(this.path.toPath());
			}
		}
		catch (IOException ex) {
			// Nothing reads the file again.
		}
		this.file = null;
		this.path = null;
		this.readAt = 0;
		this.writeAt = 0;
	}

}
