package io.github.backpressure.internal.adapter.async;

import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Supplier;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.scheduling.annotation.AnnotationAsyncExecutionInterceptor;
import org.springframework.util.ClassUtils;

/**
 * Submits the {@code @Async} methods that return Spring 6's {@code ListenableFuture}, and
 * leaves the others to Spring. Spring 6 would cast the executor to an interface that
 * Spring 7 has removed, which one class cannot implement for both.
 */
final class ListenableFutureInterceptor extends AnnotationAsyncExecutionInterceptor {

	private static final String ADAPTER = "org.springframework.util.concurrent.CompletableToListenableFutureAdapter";

	private static final String FUTURE = "org.springframework.util.concurrent.ListenableFuture";

	private final MethodInterceptor spring;

	ListenableFutureInterceptor(MethodInterceptor spring, BeanFactory beanFactory,
			Supplier<@Nullable Executor> bareAsync) {
		super(null);
		this.spring = spring;
		configure(bareAsync, null);
		setBeanFactory(beanFactory);
	}

	static boolean isNeededFor(Method method) {
		return method.getReturnType().getName().equals(FUTURE);
	}

	@Override
	public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
		return isNeededFor(invocation.getMethod()) ? super.invoke(invocation) : this.spring.invoke(invocation);
	}

	@Override
	protected @Nullable Object doSubmit(Callable<Object> task, AsyncTaskExecutor executor, Class<?> returnType) {
		// Spring's own executors are no ExecutorService, and do have that interface.
		if (!(executor instanceof ExecutorService)) {
			return super.doSubmit(task, executor, returnType);
		}
		Future<Object> future = executor.submit(task);
		Class<?> adapter = ClassUtils.resolveClassName(ADAPTER, returnType.getClassLoader());
		return BeanUtils.instantiateClass(
				Objects.requireNonNull(ClassUtils.getConstructorIfAvailable(adapter, CompletableFuture.class)), future);
	}

}
