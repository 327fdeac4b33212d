package io.github.backpressure.internal.adapter.actuate;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Supplier;

import org.springframework.beans.factory.FactoryBean;
import org.springframework.util.ClassUtils;

/**
 * Makes the health indicator for Boot 3.5. Its health types are in another version of a
 * jar that this one is compiled against, so they are reached by reflection.
 */
public final class Boot3HealthIndicatorFactory implements FactoryBean<Object> {

	/** The name of Boot 3.5's indicator type. */
	public static final String INDICATOR = "org.springframework.boot.actuate.health.HealthIndicator";

	/** The name of Boot 3.5's health type. */
	public static final String HEALTH = "org.springframework.boot.actuate.health.Health";

	private final Class<?> indicatorType = ClassUtils.resolveClassName(INDICATOR, getClass().getClassLoader());

	private final Class<?> healthType = ClassUtils.resolveClassName(HEALTH, getClass().getClassLoader());

	private final Supplier<QueuesHealth> health;

	public Boot3HealthIndicatorFactory(Supplier<QueuesHealth> health) {
		this.health = health;
	}

	@Override
	public Class<?> getObjectType() {
		return this.indicatorType;
	}

	@Override
	public Object getObject() {
		return Proxy.newProxyInstance(this.indicatorType.getClassLoader(), new Class<?>[] { this.indicatorType },
				(proxy, method, arguments) -> switch (method.getName()) {
					case "health" -> health();
					case "equals" -> proxy == arguments[0];
					default -> method.isDefault() ? InvocationHandler.invokeDefault(proxy, method, arguments)
							: method.invoke(this, arguments);
				});
	}

	private Object health() throws ReflectiveOperationException {
		QueuesHealth current = this.health.get();
		Object builder = this.healthType.getMethod("status", String.class).invoke(null, current.status());
		builder.getClass().getMethod("withDetails", Map.class).invoke(builder, current.details());
		return builder.getClass().getMethod("build").invoke(builder);
	}

}
