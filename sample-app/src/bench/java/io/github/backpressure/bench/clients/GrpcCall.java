package io.github.backpressure.bench.clients;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

import io.github.backpressure.bench.harness.Work;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;

/** The call that a blocking stub makes, to a server in the same JVM. */
final class GrpcCall implements Call {

	private static final MethodDescriptor<byte[], byte[]> FETCH = MethodDescriptor.newBuilder(new Bytes(), new Bytes())
		.setType(MethodDescriptor.MethodType.UNARY)
		.setFullMethodName("Bytes/Fetch")
		.build();

	private final Channel channel;

	GrpcCall() throws IOException {
		Server server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
			.addService(ServerServiceDefinition.builder("Bytes")
				.addMethod(FETCH, ServerCalls.asyncUnaryCall((size, reply) -> {
					Work.pause(MILLIS);
					reply.onNext(new byte[ByteBuffer.wrap(size).getInt()]);
					reply.onCompleted();
				}))
				.build())
			.build()
			.start();
		this.channel = NettyChannelBuilder.forAddress(server.getListenSockets().get(0)).usePlaintext().build();
	}

	@Override
	public byte[] fetch(int bytes) {
		return ClientCalls.blockingUnaryCall(this.channel, FETCH, CallOptions.DEFAULT,
				ByteBuffer.allocate(Integer.BYTES).putInt(bytes).array());
	}

	private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {

		@Override
		public InputStream stream(byte[] value) {
			return new ByteArrayInputStream(value);
		}

		@Override
		public byte[] parse(InputStream stream) {
			try {
				return stream.readAllBytes();
			}
			catch (IOException ex) {
				throw new UncheckedIOException(ex);
			}
		}

	}

}
