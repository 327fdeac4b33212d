package io.github.backpressure.internal.adapter.kafka;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.internal.adapter.pressure.Watermarks;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.kafka.annotation.KafkaListenerConfigurer;
import org.springframework.kafka.config.KafkaListenerConfigUtils;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.KafkaListenerEndpointRegistrar;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.Assert;

/**
 * Ties listener containers to queues, in two steps. While Spring registers the listeners,
 * the containers of those that are to be tied are created by a {@link ContainerPreparer}.
 * Once all queues exist, {@link #tie} finishes each. Used during start-up only.
 */
public final class KafkaTies implements KafkaListenerConfigurer {

	private final List<PreparedContainer> prepared = new ArrayList<>();

	private final Map<String, QueueThrottle> throttles = new HashMap<>();

	private final Set<String> ids;

	private final UnaryOperator<String> uniform;

	private final Watermarks watermarks;

	private final ListableBeanFactory beans;

	private @Nullable Runnable restoreRegistry;

	/**
	 * Creates the ties of an application.
	 * @param ids the ids of the listeners to be tied
	 * @param uniform gives the form in which two spellings of an id are equal
	 * @param watermarks where consumers pause and resume
	 * @param beans the application's beans
	 */
	public KafkaTies(Set<String> ids, UnaryOperator<String> uniform, Watermarks watermarks, ListableBeanFactory beans) {
		this.ids = ids.stream().map(uniform).collect(Collectors.toSet());
		this.uniform = uniform;
		this.watermarks = watermarks;
		this.beans = beans;
	}

	@Override
	public void configureKafkaListeners(KafkaListenerEndpointRegistrar registrar) {
		if (this.ids.isEmpty()) {
			return;
		}
		KafkaListenerEndpointRegistry registry = Objects.requireNonNullElseGet(registrar.getEndpointRegistry(),
				() -> this.beans.getBean(KafkaListenerConfigUtils.KAFKA_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME,
						KafkaListenerEndpointRegistry.class));
		this.restoreRegistry = () -> registrar.setEndpointRegistry(registry);
		// The registry is the one place that sees both an endpoint and its factory.
		registrar.setEndpointRegistry(new KafkaListenerEndpointRegistry() {

			@Override
			public void registerListenerContainer(KafkaListenerEndpoint endpoint,
					KafkaListenerContainerFactory<?> factory, boolean startImmediately) {
				registry.registerListenerContainer(endpoint, isToBeTied(endpoint)
						? new ContainerPreparer(factory, KafkaTies.this.beans, KafkaTies.this.prepared) : factory,
						startImmediately);
			}

		});
	}

	private boolean isToBeTied(KafkaListenerEndpoint endpoint) {
		String id = (endpoint.getMainListenerId() != null) ? endpoint.getMainListenerId() : endpoint.getId();
		return id != null && this.ids.contains(this.uniform.apply(id));
	}

	/**
	 * Ties a container that has not started, and the containers of its retry topics.
	 * @throws IllegalArgumentException with the cause and its cure, if it cannot be tied
	 */
	public void tie(MessageListenerContainer container, ManagedQueue queue) {
		if (this.restoreRegistry != null) {
			this.restoreRegistry.run();
		}
		List<PreparedContainer> members = this.prepared.stream()
			.filter((other) -> other.container().equals(container)
					|| Objects.equals(other.container().getMainListenerId(), container.getListenerId()))
			.toList();
		Assert.isTrue(!members.isEmpty(), "it was registered by hand; declare it with @KafkaListener");
		QueueThrottle throttle = this.throttles.computeIfAbsent(queue.name(),
				(name) -> new QueueThrottle(queue, this.watermarks));
		members.forEach((member) -> member.tie(throttle));
	}

	/** The proxy and the reflection that a native image has to keep. */
	public static final class Hints implements RuntimeHintsRegistrar {

		@Override
		public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
			hints.proxies().registerJdkProxy(Consumer.class);
			hints.reflection()
				.registerType(Consumer.class, MemberCategory.INVOKE_PUBLIC_METHODS)
				.registerMethod(TiedInterceptor.GETTER, ExecutableMode.INVOKE);
		}

	}

}
