package io.github.backpressure.bench.real.jpa;

import java.util.ArrayList;
import java.util.List;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.OneToMany;

@Entity
class Customer {

	@Id
	int id;

	String name;

	@OneToMany(mappedBy = "customer")
	List<CustomerOrder> orders = new ArrayList<>();

}
