package io.github.backpressure.autoconfigure;

import java.util.Set;

import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.annotation.ContextAnnotationAutowireCandidateResolver;
import org.springframework.core.PriorityOrdered;

/**
 * Gives a field or parameter the declared executor whose name it has. These executors are
 * no default candidates, so it would get Boot's unbounded executor without a word.
 */
final class ExecutorNameResolver extends ContextAnnotationAutowireCandidateResolver {

	private final Set<String> executors;

	private ExecutorNameResolver(Set<String> executors) {
		this.executors = executors;
	}

	@Override
	public boolean isAutowireCandidate(BeanDefinitionHolder holder, DependencyDescriptor descriptor) {
		String name = holder.getBeanName();
		if (this.executors.contains(name) && name.equals(descriptor.getDependencyName())
				&& holder.getBeanDefinition() instanceof AbstractBeanDefinition definition) {
			AbstractBeanDefinition candidate = definition.cloneBeanDefinition();
			candidate.setDefaultCandidate(true);
			return super.isAutowireCandidate(new BeanDefinitionHolder(candidate, name), descriptor);
		}
		return super.isAutowireCandidate(holder, descriptor);
	}

	/**
	 * Runs before other post-processors add qualifier types, and keeps a custom resolver.
	 */
	record Installer(Set<String> executors) implements BeanFactoryPostProcessor, PriorityOrdered {

		@Override
		public void postProcessBeanFactory(ConfigurableListableBeanFactory beanFactory) {
			if (beanFactory instanceof DefaultListableBeanFactory factory && factory.getAutowireCandidateResolver()
				.getClass() == ContextAnnotationAutowireCandidateResolver.class) {
				factory.setAutowireCandidateResolver(new ExecutorNameResolver(this.executors));
			}
		}

		@Override
		public int getOrder() {
			return HIGHEST_PRECEDENCE;
		}

	}

}
