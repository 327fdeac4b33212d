package io.github.backpressure.internal.adapter.kafka;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.util.ReflectionUtils;

/**
 * The Kafka consumer as a tied container, its error handler and its listener see it.
 * Polls, pauses, seeks and commits go through the {@link RecordDispatcher}, so none of
 * them can pass a record whose work has not ended. It is a dynamic proxy, because the
 * interface differs between Kafka 3 and 4.
 */
@SuppressWarnings("unchecked") // The arguments have the types of Consumer's methods.
final class TiedConsumer implements InvocationHandler {

	private final Consumer<Object, Object> target;

	private final RecordDispatcher dispatcher;

	private TiedConsumer(Tie tie, Consumer<Object, Object> target) {
		this.target = target;
		this.dispatcher = new RecordDispatcher(tie, target);
	}

	static Consumer<Object, Object> create(Tie tie, Consumer<Object, Object> target) {
		return (Consumer<Object, Object>) Proxy.newProxyInstance(Consumer.class.getClassLoader(),
				new Class<?>[] { Consumer.class }, new TiedConsumer(tie, target));
	}

	static RecordDispatcher dispatcherOf(Consumer<?, ?> consumer) {
		return ((TiedConsumer) Proxy.getInvocationHandler(consumer)).dispatcher;
	}

	@Override
	public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
		Object[] args = (arguments != null) ? arguments : new Object[0];
		switch (method.getName()) {
			case "equals" -> {
				return proxy == args[0];
			}
			case "poll" -> {
				return this.dispatcher.poll((Duration) args[0]);
			}
			case "paused" -> {
				return this.target.assignment()
					.stream()
					.filter((partition) -> this.dispatcher.state(partition).isPaused())
					.collect(Collectors.toSet());
			}
			case "position" -> {
				Long fetched = this.dispatcher.state((TopicPartition) args[0]).firstFetched();
				return (fetched != null) ? fetched : forward(method, args);
			}
			case "pause", "resume" -> {
				forward(method, args);
				((Collection<TopicPartition>) args[0]).forEach(
						(partition) -> this.dispatcher.state(partition).setPaused(method.getName().equals("pause")));
			}
			case "seek" -> {
				TopicPartition partition = (TopicPartition) args[0];
				long offset = (args[1] instanceof OffsetAndMetadata position) ? position.offset() : (Long) args[1];
				if (!this.dispatcher.seekInMemory(partition, offset)) {
					forward(method, args);
					this.dispatcher.state(partition).reposition();
				}
			}
			case "seekToBeginning", "seekToEnd" -> {
				forward(method, args);
				Collection<TopicPartition> named = (Collection<TopicPartition>) args[0];
				(named.isEmpty() ? this.target.assignment() : named)
					.forEach((partition) -> this.dispatcher.state(partition).reposition());
			}
			case "commitSync", "commitAsync" -> commit((Consumer<?, ?>) proxy, args);
			case "subscribe" -> {
				if (args[args.length - 1] instanceof ConsumerRebalanceListener listener) {
					args[args.length - 1] = new RebalanceListener(listener, this.dispatcher);
				}
				forward(method, args);
			}
			case "unsubscribe" -> {
				this.dispatcher.leave();
				forward(method, args);
			}
			case "close" -> {
				this.dispatcher.close();
				forward(method, args);
			}
			default -> {
				return forward(method, args);
			}
		}
		return null;
	}

	/** Only notes the offsets, unless a callback waits for the broker's answer. */
	private void commit(Consumer<?, ?> proxy, Object[] args) {
		Map<TopicPartition, OffsetAndMetadata> offsets = (args.length > 0 && args[0] instanceof Map)
				? (Map<TopicPartition, OffsetAndMetadata>) args[0]
				: proxy.assignment()
					.stream()
					.collect(Collectors.toMap(Function.identity(),
							(partition) -> new OffsetAndMetadata(proxy.position(partition))));
		offsets.forEach((partition, offset) -> this.dispatcher.state(partition).acknowledge(offset));
		if (args.length > 0 && args[args.length - 1] instanceof OffsetCommitCallback callback) {
			this.dispatcher.committer().commitAsync(callback);
		}
	}

	private @Nullable Object forward(Method method, Object[] args) {
		return ReflectionUtils.invokeMethod(method, this.target, args);
	}

	private record RebalanceListener(ConsumerRebalanceListener target,
			RecordDispatcher dispatcher) implements ConsumerRebalanceListener {

		@Override
		public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
			this.target.onPartitionsAssigned(partitions);
		}

		@Override
		public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
			try {
				this.dispatcher.endWork(partitions);
				// The application's listener may expect the commit, and may add to it.
				this.dispatcher.commitEndedWork();
				this.target.onPartitionsRevoked(partitions);
				this.dispatcher.commitEndedWork();
			}
			finally {
				this.dispatcher.forget(partitions);
			}
		}

		@Override
		public void onPartitionsLost(Collection<TopicPartition> partitions) {
			try {
				this.dispatcher.endWork(partitions);
				this.target.onPartitionsLost(partitions);
			}
			finally {
				this.dispatcher.forget(partitions);
			}
		}

	}

}
