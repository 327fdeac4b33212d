package io.github.backpressure.forked;

import java.io.File;

import jakarta.jms.ConnectionFactory;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;

/**
 * Artemis in the JVM, with its journal in {@code broker.directory}, and transacted
 * listeners.
 */
@Configuration(proxyBeanMethods = false)
@EnableJms
public class EmbeddedBroker {

	@Bean(initMethod = "start", destroyMethod = "stop")
	EmbeddedActiveMQ broker(Environment environment) throws Exception {
		ConfigurationImpl configuration = new ConfigurationImpl();
		configuration.setBrokerInstance(new File(environment.getRequiredProperty("broker.directory")));
		configuration.setSecurityEnabled(false)
			.setJMXManagementEnabled(false)
			.setJournalType(JournalType.NIO)
			.setJournalFileSize(1 << 20)
			.setJournalDatasync(false)
			.setMaxDiskUsage(-1)
			.addAcceptorConfiguration("in-vm", "vm://0");
		return new EmbeddedActiveMQ().setConfiguration(configuration);
	}

	@Bean
	ConnectionFactory connectionFactory(EmbeddedActiveMQ broker) {
		// Without prefetching, each listener has one message.
		return new ActiveMQConnectionFactory("vm://0?consumerWindowSize=0");
	}

	@Bean
	DefaultJmsListenerContainerFactory jmsListenerContainerFactory(ConnectionFactory connections) {
		DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
		factory.setConnectionFactory(connections);
		factory.setSessionTransacted(true);
		return factory;
	}

	@Bean
	JmsTemplate jmsTemplate(ConnectionFactory connections) {
		return new JmsTemplate(new CachingConnectionFactory(connections));
	}

}
