package io.github.backpressure.internal.adapter.async;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Function;

import io.github.backpressure.async.BackpressureTaskExecutor;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.internal.invocation.AsyncCall;
import org.aspectj.lang.JoinPoint;
import org.aspectj.lang.reflect.MethodSignature;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.MethodClassKey;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringValueResolver;

/**
 * The executor under {@code @EnableAsync(mode = ASPECTJ)}. There is no proxy to advise
 * and Spring's aspect has no hook, so the method is read from the join point that the
 * aspect's task has captured.
 */
public class AspectJTaskExecutor extends BackpressureTaskExecutor {

	private static final String ASPECT = "org.springframework.scheduling.aspectj.AbstractAsyncExecutionAspect";

	private final Map<Class<?>, Optional<Field>> joinPointFields = new ConcurrentHashMap<>();

	private final Map<MethodClassKey, Function<@Nullable Object[], AsyncCall>> describers = new ConcurrentHashMap<>();

	private final StringValueResolver placeholders;

	protected AspectJTaskExecutor(BackpressureExecutor.Builder builder, ConfigurableBeanFactory beanFactory) {
		super(builder);
		this.placeholders = new EmbeddedValueResolver(beanFactory);
	}

	/** Returns the supertype, so that a caller can be loaded without AspectJ. */
	public static BackpressureTaskExecutor create(BackpressureExecutor.Builder builder,
			ConfigurableBeanFactory beanFactory) {
		return new AspectJTaskExecutor(builder, beanFactory);
	}

	@Override
	public <T> Future<T> submit(Callable<T> task) {
		AsyncCall call = describe(task);
		return (call != null) ? submit(task, call.profile()) : super.submit(task);
	}

	@Override
	public <T> CompletableFuture<T> submitCompletable(Callable<T> task) {
		AsyncCall call = describe(task);
		return (call != null) ? submitCompletable(task, call.profile()) : super.submitCompletable(task);
	}

	private @Nullable AsyncCall describe(Callable<?> task) {
		if (!task.getClass().getName().startsWith(ASPECT)) {
			return null;
		}
		return this.joinPointFields.computeIfAbsent(task.getClass(), AspectJTaskExecutor::findJoinPoint)
			.map((field) -> describe((JoinPoint) Objects.requireNonNull(ReflectionUtils.getField(field, task))))
			.orElse(null);
	}

	private AsyncCall describe(JoinPoint call) {
		Method method = ((MethodSignature) call.getSignature()).getMethod();
		Class<?> type = (call.getThis() != null) ? call.getThis().getClass() : method.getDeclaringClass();
		return this.describers
			.computeIfAbsent(new MethodClassKey(method, type),
					(key) -> AsyncMethod.of(type, method).describer(this.placeholders))
			.apply(call.getArgs());
	}

	private static Optional<Field> findJoinPoint(Class<?> taskClass) {
		Optional<Field> field = Optional.ofNullable(ReflectionUtils.findField(taskClass, null, JoinPoint.class));
		field.ifPresent(ReflectionUtils::makeAccessible);
		return field;
	}

}
