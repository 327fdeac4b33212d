package io.github.backpressure.internal.adapter.http;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import io.github.backpressure.internal.checkpoint.RemoteCall;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.NettyDataBufferFactory;

import static org.assertj.core.api.Assertions.assertThat;

class NettyBuffersTests {

	private final List<ByteBuf> buffers = Stream.generate(() -> Unpooled.wrappedBuffer(new byte[100]))
		.limit(3)
		.toList();

	private final Call call = new Call();

	private final Flux<DataBuffer> body = NettyBuffers.count(
			Flux.fromIterable(this.buffers).map(new NettyDataBufferFactory(UnpooledByteBufAllocator.DEFAULT)::wrap),
			this.call);

	@Test
	void buffersThatADecoderCollectsAreReserved() {
		DataBufferUtils.release(DataBufferUtils.join(this.body).block());
		assertThat(this.call.reserved).isEqualTo(300);
		assertThat(this.buffers).map(ByteBuf::refCnt).containsOnly(0);
	}

	@Test
	void buffersThatAReaderReleasesAreNot() {
		this.body.doOnNext(DataBufferUtils::release).blockLast();
		assertThat(this.call.reserved).isZero();
		assertThat(this.buffers).map(ByteBuf::refCnt).containsOnly(0);
	}

	@Test
	void aCancelledReadKeepsNoBuffer() {
		this.body.take(1).doOnNext(DataBufferUtils::release).blockLast();
		assertThat(this.buffers.get(0).refCnt()).isZero();
	}

	private static final class Call implements RemoteCall {

		private long reserved;

		@Override
		public void reserve(long bytes) {
			this.reserved += bytes;
		}

		@Override
		public long receive(long bytes, boolean last) {
			return 0;
		}

		@Override
		public CompletableFuture<Boolean> resumption() {
			return CompletableFuture.completedFuture(true);
		}

		@Override
		public void end() {
		}

	}

}
