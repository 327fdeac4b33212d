package io.github.backpressure.autoconfigure;

import java.io.IOException;

import org.junit.jupiter.api.Test;

import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.GeneratedFiles;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.javapoet.ClassName;

import static org.assertj.core.api.Assertions.assertThat;

class AheadOfTimeTests {

	@Test
	void executorDefinitionsBecomeCodeThatFreezesNoSetting() throws IOException {
		InMemoryGeneratedFiles files = new InMemoryGeneratedFiles();
		DefaultGenerationContext generation = new DefaultGenerationContext(new NameGenerator(ClassName.get(getClass())),
				files);
		try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
			TestPropertyValues.of("backpressure.executors.work.capacity=4321").applyTo(context);
			context.register(BackpressureAutoConfiguration.class, BackpressureActuatorAutoConfiguration.class,
					Jobs.class);
			new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
		}
		generation.writeGeneratedContent();
		StringBuilder sources = new StringBuilder();
		for (String path : files.getGeneratedFiles(GeneratedFiles.Kind.SOURCE).keySet()) {
			sources.append(files.getGeneratedFileContent(GeneratedFiles.Kind.SOURCE, path));
		}
		assertThat(sources).contains("registerBeanDefinition(\"work\"", "setDefaultCandidate(false)")
			.doesNotContain("4321");
		assertThat(generation.getRuntimeHints())
			.matches(RuntimeHintsPredicates.reflection().onType(ExecutorProperties.Shutdown.class))
			.matches(RuntimeHintsPredicates.reflection().onType(BackpressureProperties.Meter.class));
	}

}
