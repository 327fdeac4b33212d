package com.example.existing;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

@Service
public class MailService {

	private final List<String> outbox = new CopyOnWriteArrayList<>();

	@Async("mail")
	public void send(String to) {
		this.outbox.add(to);
	}

	@Async("mail")
	public CompletableFuture<Thread> named() {
		return CompletableFuture.completedFuture(Thread.currentThread());
	}

	@Async
	public CompletableFuture<Thread> bare() {
		return CompletableFuture.completedFuture(Thread.currentThread());
	}

	@Async("#{@mailService.executor()}")
	public CompletableFuture<Thread> routed() {
		return CompletableFuture.completedFuture(Thread.currentThread());
	}

	public String executor() {
		return "reports";
	}

	public List<String> outbox() {
		return this.outbox;
	}

}
