package io.github.backpressure.autoconfigure;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

import io.github.backpressure.RateStore;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;

/**
 * Keeps each rate in a bucket of one token, so that idling saves up no burst.
 *
 * @param buckets the buckets by name
 */
record Bucket4jRateStore(ProxyManager<String> buckets) implements RateStore {

	/** How a bucket's name becomes a key, by the type of a manager's keys. */
	private static final Map<Class<?>, Function<String, ?>> KEYS = Map.of(String.class, Function.identity(),
			byte[].class, Bucket4jRateStore::bytes, Long.class,
			(name) -> UUID.nameUUIDFromBytes(bytes(name)).getLeastSignificantBits());

	private static byte[] bytes(String name) {
		return name.getBytes(StandardCharsets.UTF_8);
	}

	/**
	 * Returns a store on the only or primary {@code ProxyManager} bean, if one has usable
	 * keys.
	 */
	@SuppressWarnings("unchecked") // The type of the keys is the one that the bean
									// declares.
	static @Nullable RateStore find(ConfigurableListableBeanFactory beanFactory) {
		if (beanFactory.getBeanProvider(ProxyManager.class).getIfUnique() == null) {
			return null;
		}
		String name = beanFactory.resolveNamedBean(ProxyManager.class).getBeanName();
		ResolvableType type = beanFactory.getMergedBeanDefinition(name).getResolvableType().as(ProxyManager.class);
		Function<String, ?> keys = KEYS.get(type.getGeneric().toClass());
		return (keys != null) ? new Bucket4jRateStore(beanFactory.getBean(name, ProxyManager.class).withMapper(keys))
				: null;
	}

	@Override
	public Duration reserve(String name, Duration interval) {
		BucketConfiguration configuration = BucketConfiguration.builder()
			.addLimit((limit) -> limit.capacity(1).refillGreedy(1, interval))
			.build();
		// This takes the token on credit, and returns the time until it is refilled.
		return Duration.ofNanos(this.buckets.getProxy(name, () -> configuration).consumeIgnoringRateLimits(1));
	}

}
