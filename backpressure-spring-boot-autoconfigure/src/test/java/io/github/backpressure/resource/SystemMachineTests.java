package io.github.backpressure.resource;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;

import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

import io.github.backpressure.resource.Machine.Activity;
import io.github.backpressure.resource.Machine.GarbageCollection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class SystemMachineTests {

	private final Machine machine = Machine.system();

	@Test
	void lastCollectionIsOneInstanceUntilTheNextEnds() {
		this.machine.collectGarbage();
		GarbageCollection first = this.machine.lastCollection();
		assertThat(first.usedAfter()).isBetween(1L, this.machine.maxHeap());
		await().untilAsserted(() -> assertThat(this.machine.lastCollection()).isSameAs(this.machine.lastCollection()));
		this.machine.collectGarbage();
		assertThat(this.machine.lastCollection().count()).isGreaterThan(first.count());
	}

	@Test
	void countersFollowTheWorkOfAThread() {
		Thread self = Thread.currentThread();
		long before = this.machine.allocatedBytes(self);
		byte[] data = new byte[1 << 20];
		assertThat(this.machine.allocatedBytes(self) - before).isGreaterThanOrEqualTo(data.length);
		assertThat(this.machine.cpuNanos(self)).isPositive();
		assertThat(this.machine.processCpuNanos()).isPositive();
	}

	@Test
	void activityTellsRunningFromWaitingAndFromASocketCall() throws Exception {
		CompletableFuture<Void> proceed = new CompletableFuture<>();
		try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			Thread thread = new Thread(() -> {
				proceed.join();
				try {
					server.accept().close();
				}
				catch (IOException ex) {
					// The test closes the socket to end this thread.
				}
			});
			thread.start();
			await().until(() -> this.machine.activity(thread) == Activity.WAITING);
			proceed.complete(null);
			await().until(() -> this.machine.activity(thread) == Activity.NATIVE);
		}
		assertThat(this.machine.activity(Thread.currentThread())).isEqualTo(Activity.RUNNING);
	}

}
