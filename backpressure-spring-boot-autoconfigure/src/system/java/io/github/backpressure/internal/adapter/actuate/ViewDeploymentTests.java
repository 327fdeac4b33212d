package io.github.backpressure.internal.adapter.actuate;

import java.io.IOException;
import java.util.concurrent.Executor;

import io.github.backpressure.browser.Browser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Mono;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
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

import static org.assertj.core.api.Assertions.assertThat;

/** Uses the live view in a browser, in the ways in which applications deploy it. */
class ViewDeploymentTests {

	private static final String VIEW = "/actuator/backpressure";

	/** It would stop the page's script, if the page did not bring its own. */
	private static final String STRICT_POLICY = "default-src 'none'";

	@AutoClose
	private static final Browser browser = new Browser();

	private ConfigurableApplicationContext context;

	@AfterEach
	void stop() {
		browser.forgetCookies();
		this.context.close();
	}

	@ParameterizedTest
	@CsvSource({ "SERVLET, false", "SERVLET, true", "REACTIVE, false", "REACTIVE, true" })
	void worksBehindALoginAndSaysWhenTheSessionEnds(WebApplicationType stack, boolean ownPort) {
		String url = start(secured(stack), stack, ownPort) + VIEW;
		signIn(url);
		assertThatTheViewFollowsTheQueue(url);
		browser.forgetCookies();
		browser.awaitText("#connection", (text) -> text.startsWith("Not live. Reload the page to sign in."));
		signIn(url);
	}

	@ParameterizedTest
	@CsvSource({ "SERVLET, false", "SERVLET, true", "REACTIVE, false", "REACTIVE, true" })
	void worksBehindAProxyOfWhichTheApplicationKnowsNothing(WebApplicationType stack, boolean ownPort)
			throws IOException {
		try (PrefixProxy proxy = new PrefixProxy(start(Open.class, stack, ownPort))) {
			assertThatTheViewFollowsTheQueue(proxy.url() + VIEW);
		}
	}

	@ParameterizedTest
	@EnumSource(names = { "SERVLET", "REACTIVE" })
	void worksBehindAProxyAndALogin(WebApplicationType stack) throws IOException {
		try (PrefixProxy proxy = new PrefixProxy(
				start(secured(stack), stack, false, "server.request.header.forwarded.strategy=framework",
						"server.request.header.forwarded.use-prefix=true", "server.servlet.session.cookie.path=/"))) {
			signIn(proxy.url() + VIEW);
			assertThatTheViewFollowsTheQueue(proxy.url() + VIEW);
		}
	}

	/** Returns the address of the port that has the endpoints. */
	private String start(Class<?> source, WebApplicationType stack, boolean ownPort, String... properties) {
		SpringApplicationBuilder application = new SpringApplicationBuilder(source).web(stack)
			.properties("server.port=0", "server.address=127.0.0.1", "backpressure.executors.work.capacity=7",
					"management.endpoints.web.exposure.include=backpressure")
			.properties(properties);
		if (ownPort) {
			application.properties("management.server.port=0", "management.server.address=127.0.0.1");
		}
		this.context = application.run();
		return "http://127.0.0.1:"
				+ this.context.getEnvironment().getProperty(ownPort ? "local.management.port" : "local.server.port");
	}

	/** The login form comes first, and leads back to the view. */
	private static void signIn(String url) {
		browser.visit(url);
		browser.find("[name=username]").sendKeys("operator");
		browser.find("[name=password]").sendKeys("any");
		browser.find("[type=submit]").click();
		browser.awaitText("#connection", (text) -> text.isEqualTo("Live"));
	}

	private void assertThatTheViewFollowsTheQueue(String url) {
		browser.open(url);
		browser.awaitText("summary", (text) -> text.contains("work", "of a capacity of 7", "0 completed"));
		this.context.getBean("work", Executor.class).execute(() -> {
		});
		browser.awaitText("summary", (text) -> text.contains("1 completed"));
		assertThat(browser.find(".card").getCssValue("border-top-style")).isEqualTo("solid");
		assertThat(browser.errors()).isEmpty();
	}

	private static Class<?> secured(WebApplicationType stack) {
		return (stack == WebApplicationType.SERVLET) ? SecuredServlet.class : SecuredReactive.class;
	}

	private static Authentication accept(Authentication attempt) {
		return new TestingAuthenticationToken(attempt.getName(), "", "ROLE_OPERATOR");
	}

	@EnableAutoConfiguration
	static class Open {

	}

	@EnableAutoConfiguration
	@EnableWebSecurity
	static class SecuredServlet {

		@Bean
		SecurityFilterChain security(HttpSecurity http) {
			return http.authorizeHttpRequests((requests) -> requests.anyRequest().authenticated())
				.authenticationManager(ViewDeploymentTests::accept)
				.formLogin(Customizer.withDefaults())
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
				.formLogin(Customizer.withDefaults())
				.headers((headers) -> headers.contentSecurityPolicy((csp) -> csp.policyDirectives(STRICT_POLICY)))
				.build();
		}

	}

}
