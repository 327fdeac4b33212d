package io.github.backpressure.internal.adapter.proxy;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopConfigException;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.util.ClassUtils;

/** Makes stand-ins that the application cannot tell from their targets by type. */
public final class Proxies {

	private Proxies() {
	}

	/** Returns a proxy that extends the target's class, or null if none can. */
	public static @Nullable Object ofSameClass(Object target, MethodInterceptor advice, Class<?>... markers) {
		if (!canExtend(ClassUtils.getUserClass(target))) {
			return null;
		}
		ProxyFactory factory = factory(advice, markers);
		factory.setTarget(target);
		factory.setProxyTargetClass(true);
		try {
			return factory.getProxy();
		}
		catch (AopConfigException ex) {
			// No visible constructor, or a native image that lacks the class.
			return null;
		}
	}

	/** Returns a proxy with the target's interfaces. */
	public static Object ofSameInterfaces(Object target, MethodInterceptor advice, Class<?>... markers) {
		ProxyFactory factory = factory(advice, markers);
		factory.setTarget(target);
		for (Class<?> type : ClassUtils.getAllInterfaces(target)) {
			if (!type.isSealed()) {
				factory.addInterface(type);
			}
		}
		return factory.getProxy();
	}

	/** Generates the class that {@link #ofSameClass} uses, or returns the given one. */
	public static Class<?> subclass(Class<?> type, Class<?>... markers) {
		if (!canExtend(type)) {
			return type;
		}
		ProxyFactory factory = factory(MethodInvocation::proceed, markers);
		factory.setTargetClass(type);
		factory.setProxyTargetClass(true);
		try {
			return factory.getProxyClass(ClassUtils.getDefaultClassLoader());
		}
		catch (AopConfigException ex) {
			return type;
		}
	}

	/** Calls a method, and throws what it throws. */
	public static @Nullable Object forward(Object target, Method method, @Nullable Object @Nullable [] args)
			throws Throwable {
		try {
			return method.invoke(target, args);
		}
		catch (InvocationTargetException ex) {
			throw ex.getTargetException();
		}
	}

	private static ProxyFactory factory(MethodInterceptor advice, Class<?>... markers) {
		ProxyFactory factory = new ProxyFactory(markers);
		factory.addInterface(Checkpointed.class);
		factory.addAdvice(advice);
		return factory;
	}

	/** A final method would run on the proxy, whose fields are empty. */
	private static boolean canExtend(Class<?> type) {
		return !type.isInterface() && !Modifier.isFinal(type.getModifiers())
				&& Arrays.stream(type.getMethods())
					.noneMatch((method) -> method.getDeclaringClass() != Object.class
							&& Modifier.isFinal(method.getModifiers()) && !Modifier.isStatic(method.getModifiers()));
	}

}
