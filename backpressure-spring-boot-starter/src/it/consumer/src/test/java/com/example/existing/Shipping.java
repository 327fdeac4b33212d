package com.example.existing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import org.springframework.modulith.events.ApplicationModuleListener;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Component;

@Component
public class Shipping {

	private final List<String> threads = new CopyOnWriteArrayList<>();

	@Async("events")
	@ApplicationModuleListener
	public void on(OrderPlaced event) {
		ship();
	}

	private void ship() {
		this.threads.add(Thread.currentThread().getName());
	}

	public List<String> threads() {
		return this.threads;
	}

	public record OrderPlaced(int id) {
	}

}
