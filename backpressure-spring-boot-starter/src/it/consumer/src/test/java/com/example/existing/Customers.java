package com.example.existing;

import java.util.List;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.async.TaskPriority;

import org.springframework.data.annotation.Id;
import org.springframework.data.repository.CrudRepository;
import org.springframework.scheduling.annotation.Async;

public interface Customers extends CrudRepository<Customers.Customer, Long> {

	@Async("reports")
	@TaskPriority(7)
	CompletableFuture<List<Customer>> findByName(String name);

	record Customer(@Id Long id, String name) {
	}

}
