package io.github.backpressure.bench.real.jpa;

import java.math.BigDecimal;

import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;

@Entity
class OrderLine {

	@Id
	long id;

	@ManyToOne(fetch = FetchType.LAZY)
	CustomerOrder order;

	String sku;

	String description;

	int quantity;

	BigDecimal price;

	BigDecimal amount() {
		return this.price.multiply(BigDecimal.valueOf(this.quantity));
	}

}
