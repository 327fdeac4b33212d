package io.github.backpressure.bench.real.jpa;

import java.math.BigDecimal;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;

@Entity
class Summary {

	@Id
	@GeneratedValue(strategy = GenerationType.IDENTITY)
	Long id;

	int customerId;

	int lines;

	BigDecimal total = BigDecimal.ZERO;

	void add(OrderLine line) {
		this.lines++;
		this.total = this.total.add(line.amount());
	}

}
