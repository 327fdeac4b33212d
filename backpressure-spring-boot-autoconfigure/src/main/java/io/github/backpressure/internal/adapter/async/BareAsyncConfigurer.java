package io.github.backpressure.internal.adapter.async;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

import io.github.backpressure.async.BackpressureTaskExecutor;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.interceptor.AsyncExecutionAspectSupport;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskExecutor;
import org.springframework.scheduling.annotation.AsyncConfigurer;

/**
 * Decides where a bare {@code @Async} runs. It wraps the application's
 * {@link AsyncConfigurer} and is handed straight to Spring's interceptor: a second
 * configurer bean would be an error, and replacing the first would change its type.
 */
final class BareAsyncConfigurer implements AsyncConfigurer {

	private static final String CONVENTIONAL_NAME = AsyncExecutionAspectSupport.DEFAULT_TASK_EXECUTOR_BEAN_NAME;

	private static final String BOOT_CONFIGURER = "applicationTaskExecutorAsyncConfigurer";

	private final Set<AsyncExecutionAspectSupport> seen = ConcurrentHashMap.newKeySet();

	private final ConfigurableListableBeanFactory beanFactory;

	private final Set<String> executors;

	private final @Nullable String defaultExecutor;

	BareAsyncConfigurer(ConfigurableListableBeanFactory beanFactory, Set<String> executors,
			@Nullable String defaultExecutor) {
		this.beanFactory = beanFactory;
		this.executors = executors;
		this.defaultExecutor = defaultExecutor;
	}

	/** A declared executor counts whatever its type, as it may be behind a proxy. */
	boolean isBackpressureExecutor(String name) {
		return this.executors.contains(name) || (this.beanFactory.containsBean(name)
				&& this.beanFactory.isTypeMatch(name, BackpressureTaskExecutor.class));
	}

	/** Takes over the interceptor's defaults, unless its own choice is already right. */
	void applyTo(AsyncExecutionAspectSupport interceptor) {
		if (this.seen.add(interceptor) && overridesSpring()) {
			interceptor.configure(this::getAsyncExecutor, this::getAsyncUncaughtExceptionHandler);
		}
	}

	private boolean overridesSpring() {
		return this.defaultExecutor != null || prefersTaskExecutor() || wouldCaptureBareAsync();
	}

	/**
	 * A pool named {@code taskExecutor} makes Boot's executor back off, unless that is
	 * forced, and wins over other pools, unless one is primary. So does a declared one.
	 */
	private boolean prefersTaskExecutor() {
		return this.executors.contains(CONVENTIONAL_NAME)
				&& !"force".equalsIgnoreCase(this.beanFactory.resolveEmbeddedValue("${spring.task.execution.mode:}"))
				&& Arrays.stream(namesOf(TaskExecutor.class))
					.noneMatch((name) -> this.beanFactory.containsBeanDefinition(name)
							&& this.beanFactory.getBeanDefinition(name).isPrimary());
	}

	/**
	 * Spring falls back on a sole {@link TaskExecutor} even if it is no default
	 * candidate. A declared executor is the sole one when an {@code ExecutorService} bean
	 * has made Boot's back off.
	 */
	private boolean wouldCaptureBareAsync() {
		String[] names = namesOf(TaskExecutor.class);
		return names.length == 1 && this.beanFactory.containsBeanDefinition(names[0])
				&& this.beanFactory.getBeanDefinition(names[0]) instanceof AbstractBeanDefinition definition
				&& !definition.isDefaultCandidate() && this.executors.contains(names[0]);
	}

	boolean mayChooseBackpressureExecutor() {
		return this.defaultExecutor != null || isBackpressureExecutor(CONVENTIONAL_NAME)
				|| Arrays.stream(namesOf(AsyncConfigurer.class)).anyMatch((name) -> !name.equals(BOOT_CONFIGURER));
	}

	private String[] namesOf(Class<?> type) {
		return this.beanFactory.getBeanNamesForType(type, true, false);
	}

	/** Returns null to leave the choice to Spring. */
	@Override
	public @Nullable Executor getAsyncExecutor() {
		if (this.defaultExecutor != null) {
			return this.beanFactory.getBean(this.defaultExecutor, Executor.class);
		}
		Executor chosen = delegate().map(AsyncConfigurer::getAsyncExecutor).orElse(null);
		if (!overridesSpring() || (chosen != null && !(prefersTaskExecutor() && isBoots(chosen)))) {
			return chosen;
		}
		return this.beanFactory.containsBean(CONVENTIONAL_NAME)
				? this.beanFactory.getBean(CONVENTIONAL_NAME, Executor.class) : new SimpleAsyncTaskExecutor();
	}

	/** Boot's configurer answers with its executor where the application's has none. */
	private boolean isBoots(Executor executor) {
		return executor
			.equals(this.beanFactory.getSingleton(TaskExecutionAutoConfiguration.APPLICATION_TASK_EXECUTOR_BEAN_NAME));
	}

	@Override
	public @Nullable AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
		return delegate().map(AsyncConfigurer::getAsyncUncaughtExceptionHandler).orElse(null);
	}

	private Optional<AsyncConfigurer> delegate() {
		return Optional.ofNullable(this.beanFactory.getBeanProvider(AsyncConfigurer.class).getIfAvailable());
	}

}
