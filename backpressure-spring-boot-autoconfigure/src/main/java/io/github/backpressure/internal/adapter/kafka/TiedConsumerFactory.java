package io.github.backpressure.internal.adapter.kafka;

import java.util.Map;
import java.util.Properties;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.ConsumerFactory;

/** The consumer factory of one container, whose consumers are tied once it is. */
final class TiedConsumerFactory implements ConsumerFactory<Object, Object> {

	private final ConsumerFactory<Object, Object> target;

	private volatile @Nullable Tie tie;

	private volatile boolean asked;

	TiedConsumerFactory(ConsumerFactory<Object, Object> target) {
		this.target = target;
	}

	ConsumerFactory<Object, Object> target() {
		return this.target;
	}

	/** Returns whether its configuration has been read. */
	boolean wasAsked() {
		return this.asked;
	}

	void setTie(Tie tie) {
		this.tie = tie;
	}

	@Override
	public Consumer<Object, Object> createConsumer(@Nullable String groupId, @Nullable String clientIdPrefix,
			@Nullable String clientIdSuffix, @Nullable Properties properties) {
		Consumer<Object, Object> consumer = this.target.createConsumer(groupId, clientIdPrefix, clientIdSuffix,
				properties);
		Tie tie = this.tie;
		return (tie != null) ? TiedConsumer.create(tie, consumer) : consumer;
	}

	@Override
	public boolean isAutoCommit() {
		return this.target.isAutoCommit();
	}

	@Override
	public Map<String, Object> getConfigurationProperties() {
		this.asked = true;
		return this.target.getConfigurationProperties();
	}

	@Override
	public @Nullable Deserializer<Object> getKeyDeserializer() {
		return this.target.getKeyDeserializer();
	}

	@Override
	public @Nullable Deserializer<Object> getValueDeserializer() {
		return this.target.getValueDeserializer();
	}

}
