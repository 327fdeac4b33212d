package com.example.existing;

import java.util.concurrent.CompletableFuture;

import io.github.backpressure.autoconfigure.BackpressureAutoConfiguration;
import io.github.backpressure.autoconfigure.BackpressureUpstreamAutoConfiguration;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.Test;

import org.springframework.aop.support.AopUtils;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import org.springframework.core.env.PropertySource;
import org.springframework.scheduling.annotation.Async;

import static org.assertj.core.api.Assertions.assertThat;

class WiringTests {

	private final ApplicationContextRunner runner = new ApplicationContextRunner()
		.withConfiguration(AutoConfigurations.of(BackpressureAutoConfiguration.class));

	private final ApplicationContextRunner mail = this.runner.withPropertyValues("backpressure.executors.mail=")
		.withBean(Sender.class);

	@Test
	void aspectMakesAClassProxyOfTheExecutor() {
		this.mail.withUserConfiguration(Tracing.class).run((context) -> {
			assertThat(AopUtils.isCglibProxy(context.getBean("mail"))).isTrue();
			assertThat(context.getBean(Sender.class).thread().join()).startsWith("mail");
			assertThat(context.getBean(Tracing.class).calls).isOne();
		});
	}

	@Test
	void childContextRunsAsyncOnItsExecutor() {
		this.runner.withPropertyValues("backpressure.executors.work=")
			.run((parent) -> this.mail.withParent(parent)
				.run((child) -> assertThat(child.getBean(Sender.class).thread().join()).startsWith("mail")));
	}

	@Test
	void sourceThatCannotBeEnumeratedIsRead() {
		new WebApplicationContextRunner()
			.withConfiguration(AutoConfigurations.of(BackpressureAutoConfiguration.class,
					BackpressureUpstreamAutoConfiguration.class))
			.withPropertyValues("backpressure.executors=")
			.withInitializer(
					(context) -> context.getEnvironment().getPropertySources().addFirst(new PropertySource<>("vault") {

						@Override
						public Object getProperty(String name) {
							return name.equals("backpressure.web.enabled") ? "true" : null;
						}

					}))
			.run((context) -> assertThat(context).hasBean("backpressureRefusalResolver"));
	}

	static class Sender {

		@Async("mail")
		public CompletableFuture<String> thread() {
			return CompletableFuture.completedFuture(Thread.currentThread().getName());
		}

	}

	@Aspect
	@EnableAspectJAutoProxy(proxyTargetClass = true)
	static class Tracing {

		int calls;

		@Before("bean(mail) && execution(* submitCompletable(..))")
		void count() {
			this.calls++;
		}

	}

}
