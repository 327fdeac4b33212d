package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.ResultSet;

import io.github.backpressure.internal.adapter.proxy.Proxies;
import org.jspecify.annotations.Nullable;

import org.springframework.core.NativeDetector;
import org.springframework.util.ClassUtils;

/**
 * Stands in for a JDBC object. It keeps the vendor's interfaces, and {@code unwrap}
 * reaches the target. No task is remembered, since the object may change threads.
 */
abstract class JdbcProxy implements InvocationHandler {

	/** By the target's class. Looking a proxy's class up costs more than using it. */
	private static final ClassValue<Constructor<?>> CONSTRUCTORS = new ClassValue<>() {

		@Override
		protected Constructor<?> computeValue(Class<?> type) {
			Class<?>[] interfaces = ClassUtils.getAllInterfacesForClassAsSet(type, type.getClassLoader())
				.stream()
				.filter((candidate) -> Modifier.isPublic(candidate.getModifiers()) && !candidate.isSealed()
						&& candidate.getModule().isExported(candidate.getPackageName()))
				.toArray(Class<?>[]::new);
			return ClassUtils.createCompositeInterface(interfaces, type.getClassLoader()).getConstructors()[0];
		}

	};

	private final Object target;

	JdbcProxy(Object target) {
		this.target = target;
	}

	static boolean isProxy(Object object) {
		return Proxy.isProxyClass(object.getClass()) && Proxy.getInvocationHandler(object) instanceof JdbcProxy;
	}

	static Object targetOf(Object object) {
		return isProxy(object) ? ((JdbcProxy) Proxy.getInvocationHandler(object)).target : object;
	}

	final Object create(Class<?> type) throws ReflectiveOperationException {
		// A native image has only the proxies that were declared.
		Constructor<?> constructor = NativeDetector.inNativeImage() ? null : CONSTRUCTORS.get(this.target.getClass());
		if (constructor != null && type.isAssignableFrom(constructor.getDeclaringClass())) {
			return constructor.newInstance(this);
		}
		return Proxy.newProxyInstance(JdbcProxy.class.getClassLoader(), new Class<?>[] { type }, this);
	}

	@Override
	@SuppressWarnings("ReferenceEquality")
	public final @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] args)
			throws Throwable {
		if (method.getDeclaringClass() == Object.class && args != null) {
			// The method is equals.
			return proxy == args[0];
		}
		return handle(proxy, method, args);
	}

	abstract @Nullable Object handle(Object proxy, Method method, @Nullable Object @Nullable [] args) throws Throwable;

	final @Nullable Object forward(Method method, @Nullable Object @Nullable [] args) throws Throwable {
		return Proxies.forward(this.target, method, args);
	}

	/**
	 * Returns whether a result is a result set, and its caller can take a proxy of it.
	 */
	static boolean isRows(@Nullable Object result, Method method, @Nullable Object @Nullable [] args) {
		Class<?> type = method.getReturnType();
		if (type != Object.class) {
			return type == ResultSet.class && result != null;
		}
		// A ref cursor comes from getObject, which may be asked for the driver's class.
		return result instanceof ResultSet && args != null && method.getName().equals("getObject")
				&& !(args[args.length - 1] instanceof Class<?> wanted && wanted != ResultSet.class);
	}

	/** Returns the SQL among a call's arguments, if any. */
	static @Nullable String sql(@Nullable Object @Nullable [] args) {
		return (args != null && args[0] instanceof String sql) ? sql : null;
	}

}
