package io.github.backpressure.bench.real.jpa;

import jakarta.persistence.EntityManager;

import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.Assert;

/** Sums up a customer's orders. The walk is lazy, so each order costs a query. */
class Summaries {

	private final EntityManager entities;

	Summaries(EntityManager entities) {
		this.entities = entities;
	}

	@Transactional
	public Summary store(int customerId) {
		Summary summary = new Summary();
		summary.customerId = customerId;
		for (CustomerOrder order : this.entities.find(Customer.class, customerId).orders) {
			order.lines.forEach(summary::add);
		}
		Assert.state(summary.lines > 0, "The customer's orders are missing");
		this.entities.persist(summary);
		return summary;
	}

}
