package io.github.backpressure.internal.adapter.agent;

import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.function.Function;

import net.bytebuddy.asm.Advice;
import net.bytebuddy.implementation.bytecode.assign.Assigner.Typing;
import org.jspecify.annotations.Nullable;

/**
 * The code that Byte Buddy copies into instrumented methods. It may name only the JDK's
 * types, since the JDK's classes cannot see ours.
 */
final class Advices {

	private Advices() {
	}

	/**
	 * Marks the site's field in the {@link Bridge}. Each use reads it anew, and it is
	 * null once the agent is being removed.
	 */
	@Retention(RetentionPolicy.RUNTIME)
	@interface Hook {

	}

	/**
	 * The hook gets the method's object. It may return a function for the method's end,
	 * from what the method threw, if anything, to what it is to throw.
	 */
	static final class Around {

		private Around() {
		}

		@Advice.OnMethodEnter
		static @Nullable Object enter(@Hook @Nullable Function<Object, @Nullable Object> field,
				@Advice.This Object target) {
			Function<Object, @Nullable Object> hook = field;
			return (hook != null) ? hook.apply(target) : null;
		}

		@Advice.OnMethodExit(onThrowable = Throwable.class)
		@SuppressWarnings({ "unchecked", "UnusedVariable" })
		static void exit(@Advice.Enter @Nullable Object end,
				@Advice.Thrown(readOnly = false) @Nullable Throwable thrown) {
			if (end != null) {
				thrown = ((Function<@Nullable Throwable, @Nullable Throwable>) end).apply(thrown);
			}
		}

	}

	/** As {@link Around}, but the hook gets the stream and its subscription. */
	static final class ReadBody {

		private ReadBody() {
		}

		@Advice.OnMethodEnter
		static @Nullable Object enter(@Hook @Nullable Function<Object, @Nullable Object> field,
				@Advice.This InputStream body, @Advice.FieldValue("subscription") @Nullable Object subscription) {
			Function<Object, @Nullable Object> hook = field;
			return (hook != null) ? hook.apply(new @Nullable Object[] { body, subscription }) : null;
		}

		@Advice.OnMethodExit(onThrowable = Throwable.class)
		@SuppressWarnings({ "unchecked", "UnusedVariable" })
		static void exit(@Advice.Enter @Nullable Object end,
				@Advice.Thrown(readOnly = false) @Nullable Throwable thrown) {
			if (end != null) {
				thrown = ((Function<@Nullable Throwable, @Nullable Throwable>) end).apply(thrown);
			}
		}

	}

	/**
	 * The hook gets the client and the body's handler, and may return another handler.
	 */
	static final class Send {

		private Send() {
		}

		@Advice.OnMethodEnter
		@SuppressWarnings("UnusedVariable")
		static void enter(@Hook @Nullable Function<Object, @Nullable Object> field, @Advice.This Object client,
				@Advice.Argument(value = 1, readOnly = false, typing = Typing.DYNAMIC) @Nullable Object handler) {
			Function<Object, @Nullable Object> hook = field;
			Object replacement = (hook != null) ? hook.apply(new @Nullable Object[] { client, handler }) : null;
			if (replacement != null) {
				handler = replacement;
			}
		}

	}

}
