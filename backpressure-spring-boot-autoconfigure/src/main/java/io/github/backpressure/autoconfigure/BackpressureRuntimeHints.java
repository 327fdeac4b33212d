package io.github.backpressure.autoconfigure;

import java.util.List;

import io.github.backpressure.internal.adapter.actuate.Boot3HealthIndicatorFactory;
import io.github.backpressure.internal.adapter.jdbc.DataSourcePostProcessor;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.util.ClassUtils;

/** The reflection and the resources that a native image has to keep. */
final class BackpressureRuntimeHints implements RuntimeHintsRegistrar {

	@Override
	public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
		// Constructors for the binder, and record components for the valid keys.
		new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(), BackpressureProperties.class);
		hints.resources().registerPattern("io/github/backpressure/internal/adapter/actuate/view/**");
		if (ClassUtils.isPresent("javax.sql.DataSource", classLoader)) {
			hints.proxies().registerJdkProxy(ProxyMethodInvocation.class);
			DataSourcePostProcessor.poolGetters()
				.forEach((getter) -> hints.reflection().registerMethod(getter, ExecutableMode.INVOKE));
		}
		if (ClassUtils.isPresent(Boot3HealthIndicatorFactory.INDICATOR, classLoader)) {
			hints.proxies().registerJdkProxy(TypeReference.of(Boot3HealthIndicatorFactory.INDICATOR));
			for (String type : List.of(Boot3HealthIndicatorFactory.INDICATOR, Boot3HealthIndicatorFactory.HEALTH,
					Boot3HealthIndicatorFactory.HEALTH + "$Builder")) {
				hints.reflection().registerType(TypeReference.of(type), MemberCategory.INVOKE_PUBLIC_METHODS);
			}
		}
	}

}
