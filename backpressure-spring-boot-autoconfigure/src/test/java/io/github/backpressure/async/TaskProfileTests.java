package io.github.backpressure.async;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import io.github.backpressure.Outcome;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.LoadPredictor;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinitionCustomizer;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Transactional;

import static io.github.backpressure.autoconfigure.TestApplication.failure;
import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

class TaskProfileTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final Set<TaskProfile> seen = ConcurrentHashMap.newKeySet();

	private final ApplicationContextRunner runner = this.app.with("executors.work.type=resource-constraining")
		.withBean(LoadPredictor.class, () -> (task, learned) -> {
			this.seen.add(task);
			return learned;
		});

	@Test
	void kindIsTheMethodWithOverloadsToldApart() {
		this.runner.withBean(Overloads.class).run((context) -> {
			Overloads overloads = context.getBean(Overloads.class);
			overloads.index();
			overloads.render(1, "text");
			overloads.render(new ArrayList<>());
		});
		assertThat(this.seen).extracting((profile) -> profile.kind().replace(Overloads.class.getName(), ""))
			.containsExactlyInAnyOrder("#index", "#render(int,String)", "#render(List)");
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void genericInterfaceMethodBehindAnotherAdvisorIsKnownAndCounted(boolean proxyTargetClass) {
		this.runner.withBean("handler", FailingHandler.class)
			.withPropertyValues("spring.aop.proxy-target-class=" + proxyTargetClass)
			.withConfiguration(AutoConfigurations.of(AopAutoConfiguration.class, DataSourceAutoConfiguration.class,
					DataSourceTransactionManagerAutoConfiguration.class, TransactionAutoConfiguration.class))
			.run((context) -> {
				assertThat(AopUtils.isCglibProxy(context.getBean("handler"))).isEqualTo(proxyTargetClass);
				ObjectProvider<Handler<String>> handler = context
					.getBeanProvider(ResolvableType.forClassWithGenerics(Handler.class, String.class));
				handler.getObject().handle("text");
				await().until(() -> queue(context, "work").snapshot().count(Outcome.FAILED) == 1);
			});
		assertThat(this.seen).containsExactly(new TaskProfile(FailingHandler.class.getName() + "#handle", 3, null));
	}

	@Test
	void loadIsDeclaredByLiteralsPlaceholdersAndExpressions() {
		this.runner.withBean(Declaring.class).withPropertyValues("query.share=5%").run((context) -> {
			Declaring declaring = context.getBean(Declaring.class);
			declaring.literal();
			declaring.computed(new byte[100], 2);
			assertThatThrownBy(() -> declaring.computed(null, 2)).isInstanceOf(IllegalArgumentException.class)
				.hasMessageContainingAll("#computed", "#upload.length * 4");
		});
		assertThat(this.seen).extracting(TaskProfile::load)
			.containsExactlyInAnyOrder(new Load(0.5, 64 << 20, Map.of("db", 0.05)), new Load(2, 400, Map.of()));
	}

	@ParameterizedTest
	@MethodSource
	void invalidLoadStopsStartUp(Class<?> bean, String cause) {
		for (boolean lazy : new boolean[] { false, true }) {
			this.runner
				.withInitializer((context) -> ((GenericApplicationContext) context).registerBean(bean,
						(BeanDefinitionCustomizer) (definition) -> definition.setLazyInit(lazy)))
				.run((context) -> assertThat(failure(context)).contains(bean.getName() + "#run", cause));
		}
	}

	static Stream<Arguments> invalidLoadStopsStartUp() {
		return Stream.of(Arguments.of(BadSyntax.class, "'#size *'"),
				Arguments.of(BadName.class, "#sise is not an argument"), Arguments.of(BadUnit.class, "'64XB'"),
				Arguments.of(NoHash.class, "'size * 4'"), Arguments.of(BadProperty.class, "lenght"));
	}

	@Async("work")
	static class Overloads {

		void index() {
		}

		void render(int id, String text) {
		}

		void render(List<String> texts) {
		}

	}

	interface Handler<T> {

		@Async("work")
		void handle(T item);

	}

	static class FailingHandler implements Handler<String> {

		@Override
		@Transactional
		@TaskPriority(3)
		public void handle(String item) {
			throw new IllegalStateException(item);
		}

	}

	@Async("work")
	static class Declaring {

		@TaskLoad(cpu = "50%", heap = "64MB", resources = @TaskLoad.Resource(name = "DB", load = "${query.share}"))
		void literal() {
		}

		@TaskLoad(cpu = "#p1", heap = "#upload.length * 4")
		void computed(byte[] upload, int threads) {
		}

	}

	static class Sized {

		@Async("work")
		void run(int size, String text) {
		}

	}

	@TaskLoad(heap = "#size *")
	static class BadSyntax extends Sized {

	}

	@TaskLoad(heap = "#sise")
	static class BadName extends Sized {

	}

	@TaskLoad(heap = "64XB")
	static class BadUnit extends Sized {

	}

	@TaskLoad(heap = "size * 4")
	static class NoHash extends Sized {

	}

	@TaskLoad(heap = "#text.lenght() * 2")
	static class BadProperty extends Sized {

	}

}
