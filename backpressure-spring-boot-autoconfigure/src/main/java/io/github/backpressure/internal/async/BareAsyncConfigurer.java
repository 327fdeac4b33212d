package io.github.backpressure.internal.async;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

import io.github.backpressure.async.BackpressureTaskExecutor;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.interceptor.AsyncExecutionAspectSupport;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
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

	private final ListableBeanFactory beanFactory;

	private final @Nullable String defaultExecutor;

	BareAsyncConfigurer(ListableBeanFactory beanFactory, @Nullable String defaultExecutor) {
		this.beanFactory = beanFactory;
		this.defaultExecutor = defaultExecutor;
	}

	static boolean isBackpressureExecutor(BeanFactory beanFactory, String name) {
		return beanFactory.containsBean(name) && beanFactory.isTypeMatch(name, BackpressureTaskExecutor.class);
	}

	/** Takes over the interceptor's defaults, unless its own choice is already right. */
	void applyTo(AsyncExecutionAspectSupport interceptor) {
		if (this.seen.add(interceptor) && (this.defaultExecutor != null || wouldCaptureBareAsync())) {
			interceptor.configure(this::getAsyncExecutor, this::getAsyncUncaughtExceptionHandler);
		}
	}

	/**
	 * Spring falls back on a sole {@link TaskExecutor} even if it is no default
	 * candidate. A declared executor is the sole one when an {@code ExecutorService} bean
	 * has made Boot's back off.
	 */
	private boolean wouldCaptureBareAsync() {
		String[] names = namesOf(TaskExecutor.class);
		return names.length == 1 && isBackpressureExecutor(this.beanFactory, names[0]);
	}

	boolean mayChooseBackpressureExecutor() {
		return this.defaultExecutor != null || isBackpressureExecutor(this.beanFactory, CONVENTIONAL_NAME)
				|| Arrays.stream(namesOf(AsyncConfigurer.class)).anyMatch((name) -> !name.equals(BOOT_CONFIGURER));
	}

	private String[] namesOf(Class<?> type) {
		return this.beanFactory.getBeanNamesForType(type, true, false);
	}

	@Override
	public Executor getAsyncExecutor() {
		if (this.defaultExecutor != null) {
			return this.beanFactory.getBean(this.defaultExecutor, Executor.class);
		}
		return delegate().map(AsyncConfigurer::getAsyncExecutor)
			.orElseGet(() -> this.beanFactory.containsBean(CONVENTIONAL_NAME)
					? this.beanFactory.getBean(CONVENTIONAL_NAME, Executor.class) : new SimpleAsyncTaskExecutor());
	}

	@Override
	public @Nullable AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
		return delegate().map(AsyncConfigurer::getAsyncUncaughtExceptionHandler).orElse(null);
	}

	private Optional<AsyncConfigurer> delegate() {
		return Optional.ofNullable(this.beanFactory.getBeanProvider(AsyncConfigurer.class).getIfAvailable());
	}

}
