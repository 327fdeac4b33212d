package com.example.existing;

import java.util.concurrent.Callable;
import java.util.concurrent.Executor;

import org.junit.jupiter.api.Test;
import org.mockito.ArgumentMatchers;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.verify;

/** The three ways in which a test replaces a bean, each on another executor. */
@SpringBootTest(properties = "spring.main.allow-bean-definition-overriding=true")
class ReplacedExecutorTests {

	@TestBean(name = "mail")
	Executor mail;

	static Executor mail() {
		return new SyncTaskExecutor();
	}

	@MockitoBean
	AsyncTaskExecutor reports;

	@Autowired
	MailService service;

	@Test
	void testBeanIsUsed() {
		assertThat(this.service.named().join()).isSameAs(Thread.currentThread());
	}

	@Test
	void mockIsUsed() {
		this.service.routed();
		verify(this.reports).submitCompletable(ArgumentMatchers.<Callable<Object>>any());
	}

	@Test
	void overridingBeanIsUsed() {
		assertThat(this.service.bare().join()).isSameAs(Thread.currentThread());
	}

	@TestConfiguration
	static class Synchronous {

		@Bean
		Executor taskExecutor() {
			return new SyncTaskExecutor();
		}

	}

}
