package io.github.backpressure.channel;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

import io.github.backpressure.Freshness;
import io.github.backpressure.Overflow;

/** One combination of policies. */
record Mix(Keys keys, boolean deduplicates, Freshness freshness, Retries retries, Overflow overflow) {

	static final int MAX_ATTEMPTS = 3;

	/** Returns every combination that does not contradict itself. */
	static List<Mix> all(Overflow... overflows) {
		List<Mix> all = new ArrayList<>();
		for (Keys keys : Keys.values()) {
			for (Freshness freshness : Freshness.values()) {
				for (Retries retries : Retries.values()) {
					for (Overflow overflow : overflows) {
						all.add(new Mix(keys, false, freshness, retries, overflow));
						all.add(new Mix(keys, true, freshness, retries, overflow));
					}
				}
			}
		}
		all.removeIf(
				(mix) -> mix.keys == Keys.COALESCED && (mix.deduplicates || mix.freshness == Freshness.LATEST_STATE));
		return all;
	}

	/** Identities cut across keys, and cannot be told from effects. */
	static int identityOf(Update item) {
		return Math.floorMod(item.effects().get(0).hashCode() * 0x9E3779B9, 7);
	}

	static boolean supersedes(Update running, Update newer) {
		return newer.revision() > running.revision() + 1;
	}

	<R> ChannelBuilder<Update, R> apply(ChannelBuilder<Update, R> builder, AtomicLong head, Duration delay) {
		builder.transport((settings) -> settings.overflow(this.overflow)).revision(Update::revision);
		if (this.keys == Keys.COALESCED) {
			builder.coalesceBy(Update::key, Update::merge);
		}
		if (this.keys == Keys.SERIAL) {
			builder.serializeBy(Update::key);
		}
		if (this.deduplicates) {
			builder.deduplicateBy(Mix::identityOf);
		}
		if (this.freshness == Freshness.LATEST_STATE) {
			builder.latestState();
		}
		if (this.freshness == Freshness.CUSTOM) {
			builder.staleWhen((item) -> item.revision() < head.get());
		}
		if (this.freshness == Freshness.CUSTOM && this.keys != Keys.NONE) {
			builder.cancelRunningWhen(Mix::supersedes);
		}
		return builder
			.retry((item, error, attempt) -> switch ((attempt < MAX_ATTEMPTS) ? this.retries : Retries.NEVER) {
				case NEVER -> Retry.never();
				case FIRST -> Retry.first(Duration.ZERO);
				case LAST -> Retry.last(Duration.ZERO);
				case LATER -> Retry.first(delay);
			});
	}

	enum Keys {

		NONE, COALESCED, SERIAL

	}

	enum Retries {

		NEVER, FIRST, LAST, LATER

	}

}
