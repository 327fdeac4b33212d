package io.github.backpressure.internal.adapter.http;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.client.CheckpointInterceptor;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.RecordingTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.boot.restclient.autoconfigure.RestClientAutoConfiguration;
import org.springframework.boot.restclient.autoconfigure.RestClientBuilderConfigurer;
import org.springframework.boot.restclient.autoconfigure.RestTemplateAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.mock.http.client.MockClientHttpRequest;
import org.springframework.mock.http.client.MockClientHttpResponse;
import org.springframework.test.web.client.MockRestServiceServer;
import org.springframework.test.web.client.match.MockRestRequestMatchers;
import org.springframework.test.web.client.response.MockRestResponseCreators;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

@SuppressWarnings("removal")
class HttpClientTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@RegisterExtension
	final RecordingTask task = new RecordingTask();

	@AutoClose
	private final LoopbackServer server = new LoopbackServer();

	private final ApplicationContextRunner runner = this.app.with("executors.work.type=resource-constraining")
		.withConfiguration(
				AutoConfigurations.of(RestClientAutoConfiguration.class, RestTemplateAutoConfiguration.class));

	@Test
	void clientsFromBootsBuilderHaveCheckpointsWhicheverFactoryIsSetLast() {
		this.runner.run((context) -> {
			RestClient.Builder builder = context.getBean(RestClient.Builder.class);
			assertGuardedOnce(builder.build());
			assertGuardedOnce(builder.clone().requestFactory(new SimpleClientHttpRequestFactory()).build());
			assertGuardedOnce(builder.build().mutate().build());
			assertGuardedOnce(builder.build().mutate().requestFactory(new JdkClientHttpRequestFactory()).build());
			assertGuardedOnce(builder.apply((same) -> same.requestFactory(new JdkClientHttpRequestFactory())).build());
			assertGuardedOnce(
					context.getBean(RestClientBuilderConfigurer.class).configure(RestClient.builder()).build());
		});
	}

	@Test
	void templatesFromBootsBuilderHaveCheckpointsAndKeepTheClassOfTheirFactory() {
		this.runner.run((context) -> {
			RestTemplateBuilder builder = context.getBean(RestTemplateBuilder.class);
			assertGuardedOnce(builder.build());
			RestTemplate template = builder.requestFactory(SimpleClientHttpRequestFactory.class).build();
			assertGuardedOnce(template);
			assertThat(template.getRequestFactory()).isInstanceOf(SimpleClientHttpRequestFactory.class);
			assertThat(template.getInterceptors()).isEmpty();
		});
	}

	@Test
	void beansHaveCheckpoints() {
		this.runner.withBean(RestClient.class, RestClient::create)
			.withBean(RestTemplate.class, RestTemplate::new)
			.run((context) -> {
				assertGuardedOnce(context.getBean(RestClient.class));
				assertGuardedOnce(context.getBean(RestTemplate.class));
			});
	}

	@Test
	void handBuiltClientGetsThemFromTheInterceptor() {
		RestClient client = RestClient.builder().requestInterceptor(new CheckpointInterceptor()).build();
		assertGuardedOnce(client);
	}

	@Test
	void nothingIsAppliedTwice() {
		this.runner.run((context) -> {
			assertGuardedOnce(context.getBean(RestClient.Builder.class)
				.requestInterceptor(new CheckpointInterceptor())
				.requestInterceptor(new CheckpointInterceptor())
				.build());
			RestTemplate template = context.getBean(RestTemplateBuilder.class).build();
			assertGuardedOnce(
					(RestTemplate) context.getAutowireCapableBeanFactory().initializeBean(template, "template"));
			assertGuardedOnce((RestClient) context.getAutowireCapableBeanFactory()
				.initializeBean(RestClient.create(template), "client"));
		});
	}

	@Test
	void switchedOffNoClientHasThem() {
		this.runner.withPropertyValues("backpressure.checkpoints.enabled=false").run((context) -> {
			assertThat(get(context.getBean(RestClient.Builder.class).build())).isEmpty();
			assertThat(get(RestClient.create(context.getBean(RestTemplateBuilder.class).build()))).isEmpty();
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void uploadsStillStream(boolean inTask) {
		this.runner.run((context) -> {
			GatedTask.setCurrent(inTask ? this.task : null);
			for (RestClient client : List.of(context.getBean(RestClient.Builder.class).build(),
					RestClient.create(context.getBean(RestTemplateBuilder.class).build()))) {
				HttpHeaders headers = client.post()
					.uri(this.server.uri(1))
					.body((out) -> out.write(new byte[100_000]))
					.retrieve()
					.toBodilessEntity()
					.getHeaders();
				assertThat(headers.getFirst("Streamed")).isEqualTo("true");
			}
		});
	}

	@Test
	void bodyThatIsBufferedAtOnceIsAResult() {
		this.runner.run((context) -> assertThat(get(context.getBean(RestClient.Builder.class)
			.requestFactory(new BufferingClientHttpRequestFactory(new SimpleClientHttpRequestFactory()))
			.build())).startsWith("REPLY", "end", "RESULT", "end").containsOnlyOnce("REPLY", "RESULT"));
	}

	@Test
	void mockServerStillWorks() {
		this.runner.run((context) -> {
			RestClient.Builder builder = context.getBean(RestClient.Builder.class);
			RestTemplate template = context.getBean(RestTemplateBuilder.class).build();
			List<MockRestServiceServer> mocks = List.of(MockRestServiceServer.bindTo(builder).build(),
					MockRestServiceServer.bindTo(template).build());
			mocks.forEach((mock) -> mock.expect(MockRestRequestMatchers.content().string("ping"))
				.andRespond(MockRestResponseCreators.withSuccess().body("pong")));
			this.task.enter();
			assertThat(builder.build().post().uri("/").body("ping").retrieve().body(String.class)).isEqualTo("pong");
			assertThat(template.postForObject("/", "ping", String.class)).isEqualTo("pong");
			mocks.forEach(MockRestServiceServer::verify);
		});
	}

	@Test
	void failedExchangeAbortsItsWait() {
		this.task.enter();
		assertThatExceptionOfType(IOException.class)
			.isThrownBy(() -> GuardedExchange.execute(new MockClientHttpRequest(), () -> {
				throw new IOException();
			}));
		assertThat(this.task.drain()).containsExactly("REPLY", "refused", "abort");
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void cancelledPauseClosesTheResponse(boolean inBody) {
		AtomicInteger closes = new AtomicInteger();
		ClientHttpResponse response = new MockClientHttpResponse(new byte[100_000], 200) {

			@Override
			public void close() {
				closes.incrementAndGet();
			}

		};
		this.task.enter();
		assertThatExceptionOfType(InterruptedIOException.class).isThrownBy(() -> {
			if (!inBody) {
				this.task.cancel();
			}
			InputStream body = GuardedExchange.execute(new MockClientHttpRequest(), () -> response).getBody();
			this.task.cancel();
			body.readAllBytes();
		});
		assertThat(closes).hasValue(1);
	}

	@Test
	void cancelledPauseReachesTheCallerAsAnIoError() {
		this.task.cancel();
		this.runner.run((context) -> assertThatExceptionOfType(ResourceAccessException.class)
			.isThrownBy(() -> get(context.getBean(RestClient.Builder.class).build()))
			.withCauseInstanceOf(InterruptedIOException.class));
	}

	private void assertGuardedOnce(RestTemplate template) {
		this.task.enter();
		assertThat(template.getForObject(this.server.uri(200_000), byte[].class)).hasSize(200_000);
		assertGuardedOnce(this.task.drain());
	}

	private void assertGuardedOnce(RestClient client) {
		assertGuardedOnce(get(client));
	}

	private static void assertGuardedOnce(List<String> events) {
		assertThat(String.join(",", events)).matches("REPLY,end,(STREAM,end,|pass,){2,}pass");
	}

	private List<String> get(RestClient client) {
		this.task.enter();
		assertThat(client.get().uri(this.server.uri(200_000)).retrieve().body(byte[].class)).hasSize(200_000);
		return this.task.drain();
	}

}
