package io.github.backpressure.bench.real;

import java.util.List;
import java.util.Locale;

import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Row;

/** The real workloads, with their targets and the pool sizes to sweep. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are immutable.
enum RealWorkload {

	FEEDS(1, 3, 16, List.of(2, 4, 8, 12, 16, 24, 32, 64, 128)),
	SPIKY_FEEDS(2, 3, 16, List.of(2, 4, 8, 12, 16, 24, 32, 64, 128)),

	FEEDS_OWN_CLIENT(Row.NO_TARGET, 3, 64, List.of(8, 16, 64, 256)),
	EXPORTS(1.15, Row.NO_TARGET, 4, List.of(1, 2, 3, 4, 6, 8, 16)),
	EXPORTS_IN_A_ROW(1.7, Row.NO_TARGET, 2, List.of(1, 2, 3, 4, 8)),
	TRANSACTIONS(Row.NO_TARGET, Row.NO_TARGET, 9, List.of(8, 9, 12)),

	WEBHOOKS(0.8, 1.5, Surroundings.WEBHOOK_CALLERS, List.of(8, 16, Surroundings.WEBHOOK_CALLERS)),

	A_DAY(5, Row.NO_TARGET, 3, List.of(1, 2, 3, 4, 6, 8)),

	JPA(1, 1, 4, List.of(1, 2, 3, 4, 6, 8)),

	JPA_HUGE(1, 1, 4, List.of(1, 2, 3, 4, 6, 8)),

	LLM(1, 25, 200, List.of(200)),

	LLM_WEBCLIENT(1, 25, 200, List.of(8, 32, 64, 128, 200)),

	MAIL(1, 6, 64, List.of(8, 16, 32, 64, 128, 256)),

	S3(1, 2, 16, List.of(4, 8, 16, 32, 64));

	/** The ratio to reach against the best peer, when warm. */
	final double bestPeerTarget;

	/** The ratio to reach against Boot's default executor, when warm. */
	final double bootTarget;

	/** The pool size at which a sweep begins. */
	final int firstSize;

	final List<Integer> sizes;

	RealWorkload(double bestPeerTarget, double bootTarget, int firstSize, List<Integer> sizes) {
		this.bestPeerTarget = bestPeerTarget;
		this.bootTarget = bootTarget;
		this.firstSize = firstSize;
		this.sizes = sizes;
	}

	String label() {
		return name().toLowerCase(Locale.ROOT).replace('_', '-');
	}

	/** True if its client has checkpoints only with the agent. */
	boolean needsAgent() {
		return List.of(FEEDS_OWN_CLIENT, LLM, MAIL, S3).contains(this);
	}

	List<Job> jobs(Options options) {
		RealJobs jobs = new RealJobs(options.random(label()), options.scale());
		return switch (this) {
			case FEEDS -> jobs.feeds();
			case SPIKY_FEEDS -> jobs.feedsWithOneLargeInAHundred();
			case FEEDS_OWN_CLIENT -> jobs.feedsByOwnClient();
			case EXPORTS -> jobs.exportsAtRandom();
			case EXPORTS_IN_A_ROW -> jobs.exportsInARow();
			case TRANSACTIONS -> jobs.transactions();
			case WEBHOOKS -> jobs.webhooks();
			case A_DAY -> jobs.aDay();
			case JPA -> jobs.customers();
			case JPA_HUGE -> jobs.customersWithAFewHuge();
			case LLM -> jobs.tickets();
			case LLM_WEBCLIENT -> jobs.documents();
			case MAIL -> jobs.mails();
			case S3 -> jobs.uploads();
		};
	}

}
