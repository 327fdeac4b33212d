package io.github.backpressure.sample;

import java.util.Objects;

import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.Queues;

import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Floods the starter's executor, or Spring Boot's default one for comparison. */
@RestController
class FloodController {

	static final int MAX_COUNT = 5000;

	private static final String DEFAULT_COUNT = "600";

	private final Queues queues;

	private final ThreadPoolTaskExecutor bootExecutor;

	private final Flood starter;

	private final Flood boot;

	FloodController(ThumbnailService thumbnails, Queues queues, ThreadPoolTaskExecutor applicationTaskExecutor) {
		this.queues = queues;
		this.bootExecutor = applicationTaskExecutor;
		this.starter = new Flood(thumbnails::create);
		this.boot = new Flood(thumbnails::createOnDefaultExecutor);
	}

	@PostMapping("/flood")
	Flood.Answer floodStarter(@RequestParam(defaultValue = DEFAULT_COUNT) int count) {
		return this.starter.submit(checked(count));
	}

	/** Also at shutdown, which would wait for a request that is still submitting. */
	@DeleteMapping("/flood")
	@EventListener(ContextClosedEvent.class)
	void stopStarter() {
		this.starter.stop();
	}

	@PostMapping("/default-executor/flood")
	synchronized Flood.Answer floodBoot(@RequestParam(defaultValue = DEFAULT_COUNT) int count) {
		// Its queue has no bound, so the sample has to protect itself.
		if (checked(count) + this.bootExecutor.getQueueSize() > MAX_COUNT) {
			throw new ResponseStatusException(HttpStatus.CONFLICT,
					"The sample queues at most " + MAX_COUNT + " jobs on Spring Boot's default executor.");
		}
		return this.boot.submit(count);
	}

	/** Also at shutdown, or Ctrl-C would wait 30 seconds for the rest of a flood. */
	@DeleteMapping("/default-executor/flood")
	@EventListener(ContextClosedEvent.class)
	synchronized void stopBoot() {
		this.boot.stop();
		this.bootExecutor.getThreadPoolExecutor().getQueue().clear();
	}

	@GetMapping("/comparison")
	Comparison comparison() {
		QueueSnapshot thumbnails = this.queues.find("thumbnails").orElseThrow().snapshot();
		int paused = Objects.requireNonNull(thumbnails.admission()).paused();
		return new Comparison(this.bootExecutor.getCorePoolSize(), thumbnails.settings().capacity(),
				new Side(this.bootExecutor.getQueueSize(), this.bootExecutor.getActiveCount(), 0, this.boot.progress()),
				new Side(thumbnails.queued(), Math.max(0, thumbnails.running() - paused), paused,
						this.starter.progress()));
	}

	private static int checked(int count) {
		if (count < 1 || count > MAX_COUNT) {
			throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "count must be from 1 to " + MAX_COUNT);
		}
		return count;
	}

	record Comparison(int bootThreads, int capacity, Side boot, Side starter) {
	}

	/**
	 * A job that the starter has paused after its query does not count as running here.
	 */
	record Side(int queued, int running, int paused, Flood.Progress flood) {
	}

}
