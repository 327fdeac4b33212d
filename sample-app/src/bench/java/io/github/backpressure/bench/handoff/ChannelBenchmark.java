package io.github.backpressure.bench.handoff;

import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Peers;
import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.ChannelBuilder;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.channel.Completion;
import io.github.backpressure.channel.Ending;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** Bursts of sends through a channel with one consumer, each awaited to its end. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class ChannelBenchmark {

	@Param({ "ours", "linked" })
	public String subject;

	@Param("2000")
	public int burst;

	/** How many keys the items are coalesced by; with none, the channel is plain. */
	@Param("0")
	public int keys;

	private final LongAdder sent = new LongAdder();

	private final LongAdder applied = new LongAdder();

	private Function<Tally, Object> send;

	private Function<Tally, Future<?>> sendLast;

	private Runnable close = () -> {
	};

	@Setup
	public void start() {
		Consumer<Completion<Tally, Tally>> apply = (done) -> {
			if (done.outcome() instanceof Ending.Processed<Tally, Tally> processed) {
				this.applied.add(processed.result().count());
			}
		};
		if (this.subject.equals("ours")) {
			// From an application, so that its meters are on.
			Channels channels = new BenchApplication(Contestant.subject(this.subject)).executors(0)
				.start()
				.getBean(Channels.class);
			ChannelBuilder<Tally, Tally> builder = channels.named("tallies", Tally.class, Tally.class)
				.transport((settings) -> settings.capacity(Peers.CAPACITY))
				.onCompletion(apply);
			Channel<Tally, Tally> channel = ((this.keys > 0) ? builder.coalesceBy(Tally::key, Tally::plus) : builder)
				.build((item, attempt) -> item);
			this.send = channel::send;
			this.sendLast = (item) -> channel.send(item).completion();
			this.close = channel::close;
		}
		else {
			LinkedChannel<Tally, Tally> channel = new LinkedChannel<>(Peers.CAPACITY,
					(this.keys > 0) ? Tally::key : null, Tally::plus, (item) -> item, apply);
			this.send = channel::send;
			this.sendLast = (item) -> channel.send(item).completion();
		}
	}

	@Benchmark
	@SuppressWarnings("ThreadPriorityCheck") // Parking would add a wake-up to every
												// burst.
	public void send(Sender sender, Blackhole receipts) {
		for (int i = 1; i < this.burst; i++) {
			receipts.consume(this.send.apply(new Tally(sender.random.nextInt(Math.max(1, this.keys)), 1)));
		}
		// With a key of its own, it is last in line.
		Future<?> last = this.sendLast.apply(new Tally(sender, 1));
		this.sent.add(this.burst);
		while (!last.isDone()) {
			Thread.yield();
		}
	}

	@TearDown
	public void checkThatNothingWasLost() {
		this.close.run();
		if (this.applied.sum() != this.sent.sum()) {
			throw new IllegalStateException(this.sent + " were sent, and " + this.applied + " applied");
		}
	}

	/** One producer. */
	@State(Scope.Thread)
	public static class Sender {

		final SplittableRandom random = new SplittableRandom();

	}

	record Tally(Object key, long count) {

		Tally plus(Tally newer) {
			return new Tally(this.key, this.count + newer.count);
		}

	}

}
