package io.github.backpressure.internal.adapter.actuate;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Base64;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.authentication.ReactiveAuthenticationManager;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.config.annotation.web.reactive.EnableWebFluxSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;

import static org.assertj.core.api.Assertions.assertThat;

/** The page and its data over HTTP. The sample's system tests use it in a browser. */
class ViewEndpointTests {

	private static final String STRICT_POLICY = "default-src 'none'";

	private static final String SIGNED_IN = "Basic "
			+ Base64.getEncoder().encodeToString("operator:any".getBytes(StandardCharsets.UTF_8));

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@ParameterizedTest
	@CsvSource({ "SERVLET, false", "SERVLET, true", "REACTIVE, true" })
	void servesThePageAloneUnderAnotherPathBehindSecurity(WebApplicationType stack, boolean ownPort) throws Exception {
		SpringApplicationBuilder application = new SpringApplicationBuilder(
				(stack == WebApplicationType.SERVLET) ? SecuredServlet.class : SecuredReactive.class)
			.web(stack)
			.properties("server.port=0", "server.address=127.0.0.1", "spring.application.name=<b>shop</b>",
					"backpressure.executors.work.capacity=7", "management.endpoints.web.base-path=/ops",
					"management.endpoints.web.exposure.include=backpressure");
		if (ownPort) {
			application.properties("management.server.port=0", "management.server.address=127.0.0.1");
		}
		try (ConfigurableApplicationContext context = application.run()) {
			String ops = "http://127.0.0.1:"
					+ context.getEnvironment().getProperty(ownPort ? "local.management.port" : "local.server.port")
					+ "/ops";
			assertPage(send("GET", ops + "/backpressure", SIGNED_IN));
			assertData(send("GET", ops + "/backpressure/data", SIGNED_IN));
			assertThat(send("GET", ops + "/backpressure/other", SIGNED_IN).statusCode()).isEqualTo(404);
			assertThat(send("GET", ops + "/queues", SIGNED_IN).statusCode()).isEqualTo(404);
			assertThat(send("POST", ops + "/backpressure", SIGNED_IN).statusCode()).isEqualTo(405);
			assertThat(send("GET", ops + "/backpressure", "none").statusCode()).isEqualTo(401);
			assertThat(send("GET", ops + "/backpressure/data", "none").statusCode()).isEqualTo(401);
		}
	}

	private static void assertPage(HttpResponse<String> page) throws Exception {
		assertThat(page.statusCode()).isEqualTo(200);
		assertThat(page.headers().firstValue("Content-Type")).hasValue("text/html;charset=UTF-8");
		assertThat(page.body()).contains("Leon Sorokin", "Permission is hereby granted")
			.doesNotContain("<b>shop", " src=", "stylesheet");
		assertThat(page.headers().allValues("Content-Security-Policy")).singleElement()
			.asString()
			.contains("script-src " + hashOf("script", page.body()), "style-src " + hashOf("style", page.body()))
			.doesNotContain("unsafe");
	}

	private static void assertData(HttpResponse<String> response) {
		assertThat(response.headers().allValues("Content-Security-Policy")).containsExactly(STRICT_POLICY);
		DocumentContext data = JsonPath.parse(response.body());
		assertThat(data.read("application", String.class)).isEqualTo("<b>shop</b>");
		assertThat(data.read("health.work.status", String.class)).isEqualTo("UP");
		assertThat(data.read("report.queues.work.capacity", Integer.class)).isEqualTo(7);
	}

	@Test
	void addsNoBeanUnlessExposed() {
		String others = "management.endpoints.web.exposure.include=health,queues";
		this.app.configure(new WebApplicationContextRunner(), "executors.work=")
			.withPropertyValues(others)
			.run((context) -> assertThat(context).hasSingleBean(QueuesEndpoint.class)
				.doesNotHaveBean(ViewEndpoint.class));
		this.app.configure(new ReactiveWebApplicationContextRunner(), "executors.work=")
			.withPropertyValues(others)
			.run((context) -> assertThat(context).hasSingleBean(QueuesEndpoint.class)
				.doesNotHaveBean(ViewEndpoint.class)
				.doesNotHaveBean(ServerWebExchangeContextFilter.class));
	}

	private static String hashOf(String tag, String html) throws Exception {
		String content = html.substring(html.indexOf('>', html.indexOf("<" + tag)) + 1, html.indexOf("</" + tag));
		byte[] digest = MessageDigest.getInstance("SHA-256").digest(content.getBytes(StandardCharsets.UTF_8));
		return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
	}

	private static HttpResponse<String> send(String method, String url, String authorization) throws Exception {
		return HttpClient.newHttpClient()
			.send(HttpRequest.newBuilder(URI.create(url))
				.method(method, BodyPublishers.noBody())
				.header("Authorization", authorization)
				.build(), BodyHandlers.ofString());
	}

	private static Authentication accept(Authentication attempt) {
		return new TestingAuthenticationToken(attempt.getName(), "", "ROLE_OPERATOR");
	}

	@EnableAutoConfiguration
	@EnableWebSecurity
	static class SecuredServlet {

		@Bean
		SecurityFilterChain security(HttpSecurity http) {
			return http.authorizeHttpRequests((requests) -> requests.anyRequest().authenticated())
				.authenticationManager(ViewEndpointTests::accept)
				.httpBasic(Customizer.withDefaults())
				.csrf((csrf) -> csrf.disable())
				.headers((headers) -> headers.contentSecurityPolicy((csp) -> csp.policyDirectives(STRICT_POLICY)))
				.build();
		}

	}

	@EnableAutoConfiguration
	@EnableWebFluxSecurity
	static class SecuredReactive {

		@Bean
		ReactiveAuthenticationManager authentication() {
			return (attempt) -> Mono.just(accept(attempt));
		}

		@Bean
		SecurityWebFilterChain security(ServerHttpSecurity http) {
			return http.authorizeExchange((exchanges) -> exchanges.anyExchange().authenticated())
				.httpBasic(Customizer.withDefaults())
				.csrf((csrf) -> csrf.disable())
				.headers((headers) -> headers.contentSecurityPolicy((csp) -> csp.policyDirectives(STRICT_POLICY)))
				.build();
		}

	}

}
