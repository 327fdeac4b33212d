package io.github.backpressure.autoconfigure;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Queues;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static org.assertj.core.api.Assertions.assertThat;

class QueueRegistryTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@Test
	void constructorFindsADeclaredExecutorWhateverTheOrderOfBeans() {
		this.app.with("executors.work=")
			.withBean(Tuner.class)
			.run((context) -> assertThat(context.getBean(Tuner.class).work)
				.isSameAs(TestApplication.queue(context, "work")));
	}

	@Test
	void lookingForAnotherBeanCreatesNothing() {
		this.app.with("executors.work=")
			.withBean("other", Object.class, Object::new, (definition) -> definition.setLazyInit(true))
			.run((context) -> {
				assertThat(context.getBean(Queues.class).find("other")).isEmpty();
				assertThat(context.getBeanFactory().containsSingleton("other")).isFalse();
			});
	}

	static class Tuner {

		final ManagedQueue work;

		Tuner(Queues queues) {
			this.work = queues.find("work").orElseThrow();
		}

	}

}
