package io.github.backpressure.bench.handoff;

import java.util.ArrayList;
import java.util.List;

import io.github.backpressure.bench.harness.Comparison;

/** The JMH comparisons, one to a line. */
public final class Microbenchmarks {

	private static final int SMALL = 50;

	/** Four of these fit the capacity. */
	private static final int LARGE = 2000;

	private Microbenchmarks() {
	}

	public static List<Comparison> all() {
		Microbenchmark execute = new Microbenchmark("execute", SubmissionBenchmark.class, "execute").target("spring",
				2);
		Microbenchmark gated = new Microbenchmark("gated", SubmissionBenchmark.class, "execute").ours("gated")
			.peers("spring");
		Microbenchmark submit = new Microbenchmark("submit", SubmissionBenchmark.class, "submit");
		Microbenchmark invokeAll = new Microbenchmark("invoke-all", InvokeAllBenchmark.class, "invokeAll");
		List<Comparison> all = new ArrayList<>();
		all.add(execute.burst(SMALL));
		all.add(execute.burst(LARGE));
		all.add(execute.burst(SMALL).producers(4));
		all.add(execute.burst(LARGE).producers(4));
		all.add(gated.burst(LARGE));
		all.add(gated.burst(SMALL).producers(4));
		all.add(submit.burst(LARGE));
		all.add(submit.burst(SMALL).producers(4));
		all.add(invokeAll.burst(SMALL));
		all.add(invokeAll.burst(LARGE));
		all.add(async("async-void", "returningVoid"));
		all.add(async("async-future", "returningFuture"));
		all.add(async("async-completable", "returningCompletable"));
		all.add(new Microbenchmark("refusal", RefusalBenchmark.class, "refuse").withoutTarget());
		all.add(new Microbenchmark("idle-to-start", LatencyBenchmark.class, "start").withoutTarget());
		Microbenchmark fair = new Microbenchmark("fair", FairOrderBenchmark.class, "submit").target("10-keys", 0.5);
		List.of(LARGE, FairOrderBenchmark.MANY_KEYS).forEach((size) -> all.add(fair.burst(size)));
		Microbenchmark perKey = new Microbenchmark("per-key", PerKeyBenchmark.class, "submit").target("10-keys", 0.5);
		List.of("concurrency", "rate", "shared").forEach((limit) -> all.add(perKey.burst(LARGE).with("limit", limit)));
		all.add(new Microbenchmark("queued", QueuedBenchmark.class, "call").withoutTarget());
		Microbenchmark lock = new Microbenchmark("gate-lock", GateLockBenchmark.class, "call").withoutTarget();
		List.of(0, 100).forEach((checkpoints) -> all.add(lock.producers(2).with("checkpoints", checkpoints)));
		Microbenchmark queue = new Microbenchmark("queue", QueueBenchmark.class, "transfer").target("linked", 0.7);
		List.of(0, 1, 4).forEach((consumers) -> all.add(queue.burst(LARGE).with("consumers", consumers)));
		Microbenchmark channel = new Microbenchmark("channel", ChannelBenchmark.class, "send").target("linked", 2);
		List.of(0, 10, 1_000_000).forEach((keys) -> all.add(channel.burst(LARGE).with("keys", keys)));
		return all;
	}

	private static Microbenchmark async(String name, String method) {
		return new Microbenchmark(name, AsyncBenchmark.class, method).target("spring", 2).burst(LARGE);
	}

}
