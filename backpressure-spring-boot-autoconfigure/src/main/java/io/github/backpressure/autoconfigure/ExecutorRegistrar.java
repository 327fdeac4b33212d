package io.github.backpressure.autoconfigure;

import java.util.Map;

import io.github.backpressure.async.BackpressureTaskExecutor;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/** Registers a bean for each declared executor. */
final class ExecutorRegistrar implements ImportBeanDefinitionRegistrar {

	private final Environment environment;

	private final ConfigurableBeanFactory beanFactory;

	ExecutorRegistrar(Environment environment, BeanFactory beanFactory) {
		this.beanFactory = (ConfigurableBeanFactory) beanFactory;
		this.environment = environment;
	}

	@Override
	public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
		Map<String, QueueDefinition> inherited = BackpressureConfiguration.ofParent(this.beanFactory)
			.map(BackpressureConfiguration::executors)
			.orElse(Map.of());
		EarlyConfiguration.of(this.beanFactory, this.environment).executors().forEach((name, executor) -> {
			if (registry.isBeanNameInUse(name)) {
				// Where overriding is allowed, the application's bean wins, as in a test.
				if (!registry.isBeanDefinitionOverridable(name)) {
					throw ExecutorFactory.nameUsedTwice(name);
				}
			}
			// A second copy of the parent's executor would double its bounds.
			else if (!inherited.containsKey(name) || !executor.equals(inherited.get(name))) {
				registry.registerBeanDefinition(name, definition(name));
			}
		});
	}

	private static RootBeanDefinition definition(String name) {
		RootBeanDefinition definition = new RootBeanDefinition();
		definition.setTargetType(BackpressureTaskExecutor.class);
		// AOT refuses instance suppliers, and would freeze settings given as arguments.
		definition.setFactoryBeanName(ExecutorFactory.BEAN_NAME);
		definition.setUniqueFactoryMethodName("create");
		definition.getConstructorArgumentValues().addIndexedArgumentValue(0, name);
		// Otherwise Boot's executor would back off, and this one capture bare @Async.
		definition.setDefaultCandidate(false);
		// Its meters exist from the start, even with lazy initialisation.
		definition.setLazyInit(false);
		// The queues shut down jointly, and not one by one through close().
		definition.setDestroyMethodName("");
		return definition;
	}

}
