package io.github.backpressure.internal.adapter.http;

import io.github.backpressure.internal.checkpoint.RemoteCall;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.NettyDataBuffer;

/**
 * Reserves heap for a response's buffers while its decoder collects them. Netty's lie
 * outside the heap, where no garbage collection counts them, under a limit that is by
 * default the heap's size.
 */
final class NettyBuffers {

	private final RemoteCall call;

	/** Retained, so that Netty cannot reuse it and its count stays that of its users. */
	private @Nullable ByteBuf first;

	private long reserved;

	private boolean ended;

	private NettyBuffers(RemoteCall call) {
		this.call = call;
	}

	static Flux<DataBuffer> count(Flux<DataBuffer> body, RemoteCall call) {
		NettyBuffers buffers = new NettyBuffers(call);
		return body.doOnNext(buffers::add).doFinally((signal) -> buffers.end());
	}

	private synchronized void add(DataBuffer buffer) {
		if (this.ended || buffer.readableByteCount() == 0 || !(buffer instanceof NettyDataBuffer netty)) {
			return;
		}
		if (this.first == null) {
			this.first = netty.getNativeBuffer().retain();
		}
		if (this.first.refCnt() > 1) {
			this.reserved += buffer.readableByteCount();
			this.call.reserve(buffer.readableByteCount());
		}
		else {
			// A reader that has released the first buffer streams the response.
			this.call.reserve(-this.reserved);
			end();
		}
	}

	private synchronized void end() {
		if (!this.ended && this.first != null) {
			this.first.release();
		}
		this.ended = true;
	}

}
