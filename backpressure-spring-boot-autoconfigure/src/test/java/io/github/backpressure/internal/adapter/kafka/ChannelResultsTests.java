package io.github.backpressure.internal.adapter.kafka;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.Overflow;
import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.ChannelBuilder;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.channel.Receipt;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;

class ChannelResultsTests {

	private final ChannelBuilder<String, Object> builder = new Channels().named("words", String.class)
		.coalesceBy(String::length, (older, newer) -> newer);

	private final Channel<String, String> channel = this.builder.build((word, call) -> word.substring(2));

	@AfterEach
	void close() {
		this.channel.close();
	}

	private CompletableFuture<?> send(String word) {
		return ChannelResults.whenDone(this.channel.trySend(word).completion());
	}

	@Test
	void mergedItemIsDoneOnlyWhenTheOneItJoinedIs() {
		this.channel.queue().pause();
		List<CompletableFuture<?>> both = List.of(send("one"), send("two"));
		assertThat(both).noneMatch(CompletableFuture::isDone);
		this.channel.queue().resume();
		both.forEach((future) -> assertThat(future).succeedsWithin(Duration.ofSeconds(30)));
	}

	@Test
	void failedItemFailsWithItsError() {
		assertThat(send("a")).failsWithin(Duration.ofSeconds(30))
			.withThrowableThat()
			.withCauseInstanceOf(IndexOutOfBoundsException.class);
	}

	@Test
	void copyOfACancelledItemIsRefused() {
		try (Channel<String, String> unique = new Channels().named("unique", String.class)
			.deduplicateBy((word) -> word)
			.build((word, call) -> word)) {
			unique.queue().pause();
			Receipt<String, String> original = unique.send("one");
			CompletableFuture<?> copy = ChannelResults.whenDone(unique.send("one").completion());
			original.cancel();
			assertThat(copy).failsWithin(Duration.ofSeconds(30))
				.withThrowableThat()
				.withCauseInstanceOf(ChannelResults.ItemRefusedException.class);
		}
	}

	@ParameterizedTest
	@EnumSource(names = { "REJECT", "DROP_NEWEST" })
	void itemThatWasTurnedAwayIsRefused(Overflow overflow) {
		this.channel.queue().reconfigure((settings) -> settings.capacity(1).overflow(overflow));
		this.channel.queue().pause();
		send("one");
		assertThat(send("three")).failsWithin(Duration.ofSeconds(30))
			.withThrowableThat()
			.withCauseInstanceOf(ChannelResults.ItemRefusedException.class);
		this.channel.queue().resume();
	}

}
