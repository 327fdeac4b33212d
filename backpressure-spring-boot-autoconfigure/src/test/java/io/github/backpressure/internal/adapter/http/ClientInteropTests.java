package io.github.backpressure.internal.adapter.http;

import java.net.URI;

import io.github.backpressure.autoconfigure.BackpressureAutoConfiguration;
import io.github.backpressure.autoconfigure.BackpressureCheckpointAutoConfiguration;
import io.github.backpressure.internal.checkpoint.RecordingTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.boot.restclient.autoconfigure.RestTemplateAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.registry.ImportHttpServices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;

@SuppressWarnings("removal")
@SpringJUnitConfig
@DirtiesContext(classMode = DirtiesContext.ClassMode.AFTER_EACH_TEST_METHOD)
@TestPropertySource(properties = "backpressure.executors.work.type=resource-constraining")
class ClientInteropTests {

	@RegisterExtension
	final RecordingTask task = new RecordingTask();

	@AutoClose
	private final LoopbackServer server = new LoopbackServer();

	@MockitoSpyBean
	RestClient client;

	@MockitoSpyBean
	RestTemplate template;

	@Test
	void spiesSeeOnlyTheApplicationsCallsAndHaveCheckpoints() {
		verifyNoInteractions(this.client, this.template);
		assertGuarded(() -> this.client.get().uri(this.server.uri(1)).retrieve().body(String.class));
		assertGuarded(() -> this.template.getForObject(this.server.uri(1), String.class));
		verify(this.client).get();
	}

	@Test
	void serviceGroupWithItsOwnFactoryHasCheckpoints(@Autowired Feeds feeds) {
		assertGuarded(() -> feeds.get(URI.create(this.server.uri(1))));
	}

	@Test
	void customizersThatReplaceTheOthersAndTheFactoryKeepCheckpoints(@Autowired RestTemplateBuilder builder) {
		RestTemplate built = builder.customizers((made) -> made.setRequestFactory(new SimpleClientHttpRequestFactory()))
			.defaultHeader("Accept", "*/*")
			.build();
		assertGuarded(() -> built.getForObject(this.server.uri(1), String.class));
	}

	private void assertGuarded(Runnable call) {
		this.task.enter();
		call.run();
		assertThat(this.task.drain()).containsOnlyOnce("REPLY");
	}

	interface Feeds {

		@GetExchange
		String get(URI uri);

	}

	@Configuration(proxyBeanMethods = false)
	@ImportHttpServices(Feeds.class)
	@ImportAutoConfiguration({ BackpressureAutoConfiguration.class, BackpressureCheckpointAutoConfiguration.class,
			RestTemplateAutoConfiguration.class })
	static class Clients {

		@Bean
		RestClient client() {
			return RestClient.create();
		}

		@Bean
		RestTemplate template() {
			return new RestTemplate();
		}

		@Bean
		RestClientHttpServiceGroupConfigurer ownFactory() {
			return (groups) -> groups
				.forEachClient((group, builder) -> builder.requestFactory(new SimpleClientHttpRequestFactory()));
		}

	}

}
