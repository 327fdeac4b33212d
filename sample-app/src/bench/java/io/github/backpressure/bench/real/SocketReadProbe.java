package io.github.backpressure.bench.real;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Map;

import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.internal.adapter.agent.CheckpointAgent;

import org.springframework.util.Assert;

/**
 * Times the cheapest socket read, of a few bytes that have arrived, on a thread that is
 * no worker. The agent is installed and removed in turns, in one JVM.
 */
final class SocketReadProbe {

	static final String CALL = "socket read";

	private static final int TURNS = 15;

	private static final int BATCHES = 1000;

	private static final int READS = 256;

	private static final int BYTES = 64;

	private SocketReadProbe() {
	}

	public static void main(String[] args) {
		Fork.measure(() -> {
			try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
					Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort());
					Socket server = listener.accept()) {
				server.setTcpNoDelay(true);
				double[] with = new double[TURNS];
				double[] without = new double[TURNS];
				for (int turn = 0; turn < TURNS; turn++) {
					CheckpointAgent.acquire();
					with[turn] = micros(server, client);
					CheckpointAgent.release();
					without[turn] = micros(server, client);
				}
				return Result.of(Map.of(CheckpointProbe.metric(CALL, true), median(with),
						CheckpointProbe.metric(CALL, false), median(without)));
			}
		});
	}

	private static double micros(Socket server, Socket client) throws IOException {
		byte[] sent = new byte[READS * BYTES];
		double[] micros = new double[BATCHES];
		// The first half lets the compiler catch up, and is overwritten.
		for (int batch = 0; batch < 2 * BATCHES; batch++) {
			server.getOutputStream().write(sent);
			micros[batch % BATCHES] = readBatch(client.getInputStream());
		}
		return median(micros);
	}

	private static double readBatch(InputStream in) throws IOException {
		byte[] piece = new byte[BYTES];
		long start = System.nanoTime();
		for (int i = 0; i < READS; i++) {
			Assert.state(in.readNBytes(piece, 0, BYTES) == BYTES, "The stream has ended");
		}
		return (System.nanoTime() - start) / 1e3 / READS;
	}

	private static double median(double[] values) {
		Arrays.sort(values);
		return values[values.length / 2];
	}

}
