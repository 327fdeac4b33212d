package io.github.backpressure.internal.adapter.kafka;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

/** Runs the tests that need a broker, which is there for no longer than they take. */
class KafkaBrokerTests {

	private static Broker broker;

	@BeforeAll
	static void startBroker() {
		broker = new Broker();
	}

	@AfterAll
	static void stopBroker() {
		broker.close();
	}

	@Nested
	class Parity extends KafkaParity {

		Parity() {
			super(KafkaBrokerTests.broker);
		}

	}

	@Nested
	class Delivery extends KafkaDelivery {

		Delivery() {
			super(KafkaBrokerTests.broker);
		}

	}

}
