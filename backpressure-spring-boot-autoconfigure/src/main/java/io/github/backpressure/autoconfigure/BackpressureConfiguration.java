package io.github.backpressure.autoconfigure;

import java.util.Map;
import java.util.TreeMap;

import io.github.backpressure.InvalidSettingException;
import org.jspecify.annotations.Nullable;

import org.springframework.core.env.Environment;

/**
 * Everything under {@code backpressure}, bound, resolved and checked as far as it can be
 * without beans. It depends only on the environment, so conditions can read it too.
 */
final class BackpressureConfiguration {

	private static final String EXECUTORS = BackpressureProperties.PREFIX + ".executors";

	private final Map<String, ExecutorDefinition> executors = new TreeMap<>();

	private final PropertyBinder binder;

	private final BackpressureProperties properties;

	private final @Nullable String defaultExecutor;

	BackpressureConfiguration(Environment environment) {
		this.binder = new PropertyBinder(environment);
		UnknownKeys.reject(this.binder.unknown());
		this.properties = this.binder.bind(BackpressureProperties.PREFIX, BackpressureProperties.class);
		for (String name : this.binder.names(EXECUTORS)) {
			ExecutorProperties own = this.binder.bind(keyOf(name), ExecutorProperties.class);
			try {
				this.executors.put(name, new ExecutorResolver(own, this.properties.defaults()).resolve(name));
			}
			catch (InvalidSettingException ex) {
				throw invalid(name, ex.getSetting(), ex.getProblem());
			}
		}
		this.defaultExecutor = findDefaultExecutor();
	}

	private @Nullable String findDefaultExecutor() {
		String name = this.properties.defaultExecutor();
		if (name == null || name.isEmpty()) {
			return null;
		}
		return this.executors.keySet()
			.stream()
			.filter((candidate) -> PropertyKey.uniform(candidate).equals(PropertyKey.uniform(name)))
			.findFirst()
			.orElseThrow(() -> this.binder.invalid(
					"is '%s', which is not among the declared executors %s".formatted(name, this.executors.keySet()),
					BackpressureProperties.PREFIX + ".default-executor"));
	}

	BackpressureProperties properties() {
		return this.properties;
	}

	PropertyBinder binder() {
		return this.binder;
	}

	Map<String, ExecutorDefinition> executors() {
		return this.executors;
	}

	@Nullable String defaultExecutor() {
		return this.defaultExecutor;
	}

	/** Returns the failure for an executor's setting, which may be an inherited one. */
	InvalidConfigurationException invalid(String executor, String setting, String problem) {
		String suffix = "." + setting.replaceFirst("^thresholds\\.(.*)", "thresholds[$1]");
		return this.binder.invalid("of executor '" + executor + "' " + problem, keyOf(executor) + suffix,
				BackpressureProperties.PREFIX + ".defaults" + suffix);
	}

	private static String keyOf(String executor) {
		return EXECUTORS + "[" + executor + "]";
	}

}
