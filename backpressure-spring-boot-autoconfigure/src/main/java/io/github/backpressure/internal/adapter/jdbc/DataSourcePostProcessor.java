package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import javax.sql.DataSource;

import io.github.backpressure.internal.adapter.proxy.Checkpointed;
import io.github.backpressure.internal.adapter.proxy.Proxies;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.scope.ScopedObject;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;

/**
 * Gives checkpoints to each {@link DataSource} bean that can keep its type. It goes
 * first, so that they lie next to the pool, beneath whatever other post-processors put
 * around it.
 */
public final class DataSourcePostProcessor
		implements SmartInstantiationAwareBeanPostProcessor, SmartInitializingSingleton, PriorityOrdered {

	private static final Log logger = LogFactory.getLog(DataSourcePostProcessor.class);

	private static final boolean SPRING_JDBC = ClassUtils.isPresent(
			"org.springframework.jdbc.datasource.DelegatingDataSource", DataSourcePostProcessor.class.getClassLoader());

	/** The beans that were wrapped early, for a circular reference. */
	private final Set<String> early = ConcurrentHashMap.newKeySet();

	/** The class that each bean was created with. */
	private final Map<String, Class<?>> classes = new ConcurrentHashMap<>();

	private final Pools pools = new Pools();

	private final ListableBeanFactory beanFactory;

	private final boolean enabled;

	public DataSourcePostProcessor(ListableBeanFactory beanFactory, boolean enabled) {
		this.beanFactory = beanFactory;
		this.enabled = enabled;
	}

	@Override
	public int getOrder() {
		return HIGHEST_PRECEDENCE;
	}

	/** Returns the methods of pools that are called by reflection. */
	public static Stream<Method> poolGetters() {
		return KnownPool.ALL.stream().flatMap((pool) -> Stream.of(pool.size(), pool.timeout()));
	}

	/** Ahead of time, this generates the proxy class that a native image needs. */
	@Override
	public Class<?> determineBeanType(Class<?> type, String name) {
		return (this.enabled && DataSource.class.isAssignableFrom(type)) ? Proxies.subclass(type, DataSourceProxy.class)
				: type;
	}

	@Override
	public Object getEarlyBeanReference(Object bean, String name) {
		Object wrapped = postProcessAfterInitialization(bean, name);
		if (wrapped instanceof DataSource && wrapped instanceof Checkpointed) {
			this.early.add(name);
		}
		return wrapped;
	}

	@Override
	public Object postProcessBeforeInitialization(Object bean, String name) {
		if (this.enabled && bean instanceof DataSource) {
			this.classes.put(name, bean.getClass());
		}
		return bean;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		if (!this.enabled || !(bean instanceof DataSource dataSource) || this.early.remove(name)) {
			return bean;
		}
		// A wrapper that was put around it meanwhile has already cost the bean its class.
		boolean lostClass = !this.classes.getOrDefault(name, bean.getClass()).isInstance(bean);
		DataSource wrapped = wrap(dataSource, lostClass || hasOnlyInterfaces(bean.getClass()));
		if (wrapped == null) {
			logger.warn(
					"DataSource '%s' has no checkpoints, because %s cannot be extended. To add them, declare it inside a DelegatingDataSource."
						.formatted(name, bean.getClass().getName()));
			return bean;
		}
		return wrapped;
	}

	/**
	 * Not sooner, as a task that looked up beans during start-up could deadlock with it.
	 */
	@Override
	public void afterSingletonsInstantiated() {
		if (this.enabled) {
			this.pools.findMetadata(this.beanFactory);
		}
	}

	private @Nullable DataSource wrap(DataSource target, boolean mayLoseClass) {
		// The bean behind a scoped proxy is wrapped by itself.
		if (target instanceof Checkpointed || target instanceof ScopedObject) {
			return target;
		}
		if (SPRING_JDBC && (SpringDataSources.sharesOneConnection(target)
				|| SpringDataSources.replaceDelegate(target, (inner) -> Objects.requireNonNull(wrap(inner, true))))) {
			return target;
		}
		DataSourceAdvice advice = new DataSourceAdvice(target, this.pools,
				SPRING_JDBC && SpringDataSources.isRouter(target));
		Object proxy = Proxies.ofSameClass(target, advice, DataSourceProxy.class);
		if (proxy != null) {
			PoolProxies.unwrapTo(target, proxy);
			PoolProxies.showBridges(proxy, advice);
		}
		else if (mayLoseClass) {
			proxy = Proxies.ofSameInterfaces(target, advice, DataSourceProxy.class);
		}
		if (proxy != null) {
			advice.refresh(proxy);
		}
		return (DataSource) proxy;
	}

	/** True if the application can know such an object only by its interfaces. */
	private static boolean hasOnlyInterfaces(Class<?> type) {
		return Proxy.isProxyClass(type) || (type.getSuperclass() == Object.class
				&& (type.isAnonymousClass() || Modifier.isPrivate(type.getModifiers())));
	}

	/**
	 * Goes last, for a pool that another post-processor has put in a bean's place. It is
	 * no record, as Spring would call an equals method that is slow to link at start-up.
	 */
	public static final class Replacements implements BeanPostProcessor, Ordered {

		private final DataSourcePostProcessor first;

		public Replacements(DataSourcePostProcessor first) {
			this.first = first;
		}

		@Override
		public int getOrder() {
			return LOWEST_PRECEDENCE;
		}

		@Override
		public Object postProcessAfterInitialization(Object bean, String name) {
			return (this.first.enabled && bean instanceof DataSource pool && KnownPool.isPool(pool))
					? Objects.requireNonNullElse(this.first.wrap(pool, false), pool) : bean;
		}

	}

}
