package io.github.backpressure.bench.real.jpa;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;

@Entity
class CustomerOrder {

	@Id
	int id;

	@ManyToOne(fetch = FetchType.LAZY)
	Customer customer;

	LocalDate placed;

	@OneToMany(mappedBy = "order")
	List<OrderLine> lines = new ArrayList<>();

}
