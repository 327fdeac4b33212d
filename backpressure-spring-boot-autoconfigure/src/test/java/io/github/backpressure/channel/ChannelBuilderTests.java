package io.github.backpressure.channel;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

class ChannelBuilderTests {

	@RegisterExtension
	final TestChannels rig = new TestChannels();

	@Test
	void policiesThatContradictEachOtherAreRefusedWithTheReason() {
		assertRefused(coalescing().deduplicateBy(Update::key), "no one identity");
		assertRefused(coalescing().serializeBy(Update::key), "already runs each key in order");
		assertRefused(coalescing().revision(Update::revision).latestState(), "would discard merged effects");
		assertRefused(this.rig.bare().latestState(), "without revision");
		assertRefused(this.rig.bare().keepAll().staleWhen((item) -> true), "which discard work");
		assertRefused(this.rig.bare().cancelRunningWhen((running, newer) -> true), "items of one key");
		assertThatIllegalStateException().isThrownBy(() -> this.rig.bare().keepAll().latestState())
			.withMessageContaining("twice");
	}

	private ChannelBuilder<Update, String> coalescing() {
		return this.rig.bare().coalesceBy(Update::key, Update::merge);
	}

	private void assertRefused(ChannelBuilder<Update, String> builder, String reason) {
		assertThatIllegalStateException().isThrownBy(builder::buildReceiver)
			.withMessageContainingAll(builder.name(), reason);
	}

	@Test
	void callerRunsIsRefusedAtBuildAndLater() {
		assertThatExceptionOfType(InvalidSettingException.class)
			.isThrownBy(() -> this.rig.builder(1, Overflow.CALLER_RUNS))
			.withMessageContaining("one consumer");
		ManagedQueue queue = this.rig.bare().buildReceiver().queue();
		assertThatExceptionOfType(InvalidSettingException.class)
			.isThrownBy(() -> queue.reconfigure((settings) -> settings.overflow(Overflow.CALLER_RUNS)));
		assertThat(queue.settings())
			.isEqualTo(QueueSettings.elastic().maxConcurrency(1).overflow(Overflow.REJECT).build());
	}

	@Test
	void nameCanBeBuiltOnce() {
		Channels channels = new Channels();
		channels.named("one", String.class).buildReceiver();
		assertThatIllegalStateException().isThrownBy(channels.named("one", String.class)::buildReceiver)
			.withMessageContaining("'one' is built twice");
	}

	@Test
	void nullKeyIsRefusedToTheSender() {
		Channel<Update, String> channel = this.rig.bare().serializeBy((item) -> null).build(this.rig::held);
		assertThatNullPointerException().isThrownBy(() -> channel.send(Update.of("a"))).withMessageContaining("key");
	}

}
