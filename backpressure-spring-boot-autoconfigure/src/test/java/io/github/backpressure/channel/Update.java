package io.github.backpressure.channel;

import java.util.List;
import java.util.stream.Stream;

/** An item whose effects can be told apart, so that the loss of one shows. */
record Update(String key, long revision, List<String> effects) {

	static Update of(String key, String... effects) {
		return new Update(key, 0, List.of(effects));
	}

	static Update at(String key, long revision) {
		return new Update(key, revision, List.of(key + revision));
	}

	Update merge(Update newer) {
		return new Update(this.key, Math.max(this.revision, newer.revision),
				Stream.concat(this.effects.stream(), newer.effects.stream()).toList());
	}

	String text() {
		return this.effects.isEmpty() ? this.key : String.join("+", this.effects);
	}

}
