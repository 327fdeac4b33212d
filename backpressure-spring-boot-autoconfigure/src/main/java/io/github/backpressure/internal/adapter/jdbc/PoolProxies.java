package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.Objects;
import java.util.function.Supplier;

import javax.sql.DataSource;

import io.github.backpressure.internal.adapter.proxy.Proxies;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;

import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.util.function.SingletonSupplier;

/** Undoes two things that Spring AOP does to the calls on a proxy of a pool's class. */
final class PoolProxies {

	private PoolProxies() {
	}

	/**
	 * Lets repeated calls of {@code unwrap(DataSource.class)} reach the pool, as Boot's
	 * {@code DataSourceBuilder.derivedFrom} makes a new instance of the class that it
	 * finds there. A proxy cannot return its own target, so a second one lies on the way.
	 */
	static void unwrapTo(DataSource target, Object proxy) {
		// Generating its class would slow every start-up, and few applications need it.
		Supplier<Object> step = SingletonSupplier.of(() -> Objects
			.requireNonNullElse(Proxies.ofSameClass(proxy, unwrapsTo(() -> target), DataSourceProxy.class), proxy));
		((Advised) proxy).addAdvice(0, unwrapsTo(step));
	}

	private static MethodInterceptor unwrapsTo(Supplier<Object> next) {
		return (call) -> {
			if (call.getArguments().length != 1 || call.getArguments()[0] != DataSource.class) {
				return call.proceed();
			}
			return switch (call.getMethod().getName()) {
				case "isWrapperFor" -> true;
				case "unwrap" -> next.get();
				default -> call.proceed();
			};
		};
	}

	/**
	 * Shows the advice a call through {@code DataSource} for what it is. Druid narrows
	 * the return type of {@code getConnection}, and Spring AOP names only the narrow
	 * method, whose result no proxy of {@link Connection} may replace.
	 */
	static void showBridges(Object proxy, MethodInterceptor advice) {
		for (Method bridge : proxy.getClass().getSuperclass().getMethods()) {
			if (bridge.isBridge() && bridge.getName().equals("getConnection")
					&& bridge.getReturnType() == Connection.class) {
				MethodInterceptor shown = (call) -> advice.invoke(asCallOf(bridge, call));
				((Advised) proxy).addAdvisor(0, new StaticMethodMatcherPointcutAdvisor(shown) {

					@Override
					public boolean matches(Method method, Class<?> type) {
						return method.equals(bridge);
					}

				});
			}
		}
	}

	private static MethodInvocation asCallOf(Method bridge, MethodInvocation call) {
		return (MethodInvocation) Proxy.newProxyInstance(ProxyMethodInvocation.class.getClassLoader(),
				new Class<?>[] { ProxyMethodInvocation.class }, (proxy, method,
						args) -> method.getName().equals("getMethod") ? bridge : Proxies.forward(call, method, args));
	}

}
