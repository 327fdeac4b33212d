package io.github.backpressure.internal.adapter.kafka;

import java.lang.reflect.Method;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerAnnotationBeanPostProcessor;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerConfigUtils;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.config.MultiMethodKafkaListenerEndpoint;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.messaging.handler.annotation.support.MessageHandlerMethodFactory;

/** Creates the container of an annotated listener so that it can be tied. */
@SuppressWarnings("unchecked") // Keys and values only pass through.
final class ContainerPreparer implements KafkaListenerContainerFactory<MessageListenerContainer> {

	private final KafkaListenerContainerFactory<?> target;

	private final ListableBeanFactory beans;

	private final List<PreparedContainer> prepared;

	/** Creates a factory that adds each container it prepares to {@code prepared}. */
	ContainerPreparer(KafkaListenerContainerFactory<?> target, ListableBeanFactory beans,
			List<PreparedContainer> prepared) {
		this.target = target;
		this.beans = beans;
		this.prepared = prepared;
	}

	@Override
	public MessageListenerContainer createListenerContainer(KafkaListenerEndpoint endpoint) {
		List<Method> methods = listenerMethods(endpoint);
		if (methods.isEmpty()) {
			return this.target.createListenerContainer(endpoint);
		}
		MessageHandlerMethodFactory handlers = this.beans
			.getBean(KafkaListenerConfigUtils.KAFKA_LISTENER_ANNOTATION_PROCESSOR_BEAN_NAME,
					KafkaListenerAnnotationBeanPostProcessor.class)
			.getMessageHandlerMethodFactory();
		((MethodKafkaListenerEndpoint<?, ?>) endpoint).setMessageHandlerMethodFactory(
				(bean, method) -> new TiedHandlerMethod(handlers.createInvocableHandlerMethod(bean, method)));
		// A container factory passes on its consumer factory, so it holds a tied one
		// meanwhile. Retry topics hide the factory behind a decorator, so all beans do.
		Map<AbstractKafkaListenerContainerFactory<?, Object, Object>, TiedConsumerFactory> replaced = new HashMap<>();
		Collection<?> candidates = (this.target instanceof AbstractKafkaListenerContainerFactory) ? List.of(this.target)
				: this.beans.getBeansOfType(AbstractKafkaListenerContainerFactory.class).values();
		for (Object candidate : candidates) {
			var owner = (AbstractKafkaListenerContainerFactory<?, Object, Object>) candidate;
			ConsumerFactory<Object, Object> original = owner.getConsumerFactory();
			if (original != null) {
				owner.setConsumerFactory(replaced.computeIfAbsent(owner, (key) -> new TiedConsumerFactory(original)));
			}
		}
		try {
			MessageListenerContainer container = this.target.createListenerContainer(endpoint);
			this.prepared
				.add(new PreparedContainer(container, methods, consumerFactoryOf(container, replaced.values())));
			return container;
		}
		finally {
			replaced.forEach((owner, tied) -> owner.setConsumerFactory(tied.target()));
		}
	}

	/**
	 * Returns the methods of a {@code @KafkaListener}. An endpoint that was registered by
	 * hand, or is a dead-letter handler, has none.
	 */
	private static List<Method> listenerMethods(KafkaListenerEndpoint endpoint) {
		if (!(endpoint instanceof MethodKafkaListenerEndpoint<?, ?> single)) {
			return List.of();
		}
		List<Method> methods = (single instanceof MultiMethodKafkaListenerEndpoint<?, ?> multi) ? multi.getMethods()
				: List.of(single.getMethod());
		Class<?> type = AopUtils.getTargetClass(single.getBean());
		return methods.stream().filter((method) -> {
			MergedAnnotations annotations = MergedAnnotations.from(AopUtils.getMostSpecificMethod(method, type),
					MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
			return annotations.isPresent(KafkaListener.class) || annotations.isPresent(KafkaHandler.class);
		}).toList();
	}

	/**
	 * Finds which consumer factory a container has. It has no getter for that, but one
	 * without a group id of its own asks its consumer factory for it.
	 */
	@SuppressWarnings("NullAway") // A null group id is allowed, but not declared.
	private static @Nullable TiedConsumerFactory consumerFactoryOf(MessageListenerContainer container,
			Collection<TiedConsumerFactory> candidates) {
		ContainerProperties properties = container.getContainerProperties();
		String groupId = properties.getGroupId();
		properties.setGroupId(null);
		container.getGroupId();
		properties.setGroupId(groupId);
		return candidates.stream().filter(TiedConsumerFactory::wasAsked).findFirst().orElse(null);
	}

	@Override
	public MessageListenerContainer createContainer(TopicPartitionOffset... partitions) {
		return this.target.createContainer(partitions);
	}

	@Override
	public MessageListenerContainer createContainer(String... topics) {
		return this.target.createContainer(topics);
	}

	@Override
	public MessageListenerContainer createContainer(Pattern topicPattern) {
		return this.target.createContainer(topicPattern);
	}

}
