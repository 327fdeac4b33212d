package io.github.backpressure.internal.adapter.http;

import java.util.List;

import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.web.client.RestClient;

/** The proxies and reflection that checkpoints in HTTP clients need in a native image. */
public final class HttpHints implements RuntimeHintsRegistrar {

	@Override
	public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
		for (Class<?> type : List.of(RestClient.class, RestClient.Builder.class)) {
			hints.proxies().registerJdkProxy(type);
			hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
		}
		for (FactoryField field : FactoryField.values()) {
			hints.reflection().registerTypeIfPresent(classLoader, field.owner, (type) -> type.withField(field.field));
		}
		for (String name : RestTemplates.BUILDERS) {
			hints.reflection().registerTypeIfPresent(classLoader, name, MemberCategory.INVOKE_PUBLIC_METHODS);
		}
	}

}
