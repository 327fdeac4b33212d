package io.github.backpressure.internal.adapter.agent;

import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

import net.bytebuddy.ByteBuddy;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.utility.RandomString;

/**
 * A class in {@code java.base} with a static field for each hook, through which code of
 * any class loader reaches ours. Its package has only interfaces, so opening it exposes
 * nothing. Adding to the boot class path instead would need a file, and print a warning.
 * <p>
 * The fields are not volatile, since every socket read loads one. Each write is followed
 * by a retransformation, which stops all threads and so publishes it.
 */
final class Bridge {

	private final Class<?> type;

	Bridge(Instrumentation instrumentation, int hooks) throws IllegalAccessException {
		Class<?> neighbour = Function.class;
		instrumentation.redefineModule(neighbour.getModule(), Set.of(), Map.of(),
				Map.of(neighbour.getPackageName(), Set.of(Bridge.class.getModule())), Set.of(), Map.of());
		// Each copy of the library in a JVM has its own tasks, and so its own bridge.
		DynamicType.Builder<?> builder = new ByteBuddy().subclass(Object.class)
			.name(neighbour.getPackageName() + ".BackpressureHooks$" + RandomString.make());
		for (int i = 0; i < hooks; i++) {
			builder = builder.defineField("hook" + i, Function.class, Modifier.PUBLIC | Modifier.STATIC);
		}
		this.type = MethodHandles.privateLookupIn(neighbour, MethodHandles.lookup())
			.defineClass(builder.make().getBytes());
	}

	Field field(int hook) throws NoSuchFieldException {
		return this.type.getField("hook" + hook);
	}

}
