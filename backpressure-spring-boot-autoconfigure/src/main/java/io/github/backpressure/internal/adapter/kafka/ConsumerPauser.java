package io.github.backpressure.internal.adapter.kafka;

import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Pauses and resumes one consumer through its container, which publishes the events. A
 * container has a single pause flag, so this uses the consumer's own child container. The
 * parent's flag, which the application sets, says whether it wants a pause too.
 */
final class ConsumerPauser {

	private final ConcurrentMessageListenerContainer<?, ?> parent;

	private final Consumer<?, ?> consumer;

	private @Nullable MessageListenerContainer pausedChild;

	ConsumerPauser(ConcurrentMessageListenerContainer<?, ?> parent, Consumer<?, ?> consumer) {
		this.parent = parent;
		this.consumer = consumer;
	}

	/** Is called at every poll of a pause, as the application may resume meanwhile. */
	void pause() {
		MessageListenerContainer child = (this.pausedChild != null) ? this.pausedChild : findChild();
		if (child != null && !child.isPauseRequested()) {
			child.pause();
			this.pausedChild = child;
		}
	}

	void resume() {
		MessageListenerContainer child = this.pausedChild;
		this.pausedChild = null;
		if (child != null && !this.parent.isPauseRequested()) {
			child.resume();
			// The application may have paused between the check and the resume.
			if (this.parent.isPauseRequested()) {
				child.pause();
			}
		}
	}

	private @Nullable MessageListenerContainer findChild() {
		return this.consumer.assignment()
			.stream()
			.map((partition) -> this.parent.getContainerFor(partition.topic(), partition.partition()))
			.filter((container) -> !container.equals(this.parent))
			.findFirst()
			.orElse(null);
	}

}
