package com.example.existing;

import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.transaction.annotation.Transactional;

import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest(properties = "backpressure.defaults.synchronous=true")
class SynchronousTests {

	@Test
	@Transactional
	void taskSeesWhatTheTestHasNotCommitted(@Autowired Customers customers) {
		customers.save(new Customers.Customer(null, "Grace"));
		assertThat(customers.findByName("Grace").getNow(null)).hasSize(1);
	}

}
