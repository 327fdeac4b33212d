package io.github.backpressure.sample;

import java.util.function.LongConsumer;

import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Floods the thumbnails executor, or Spring Boot's default one for comparison. */
@RestController
class FloodController {

	static final int MAX_COUNT = 5000;

	private static final String DEFAULT_COUNT = "600";

	private final ThumbnailService thumbnails;

	private final ThreadPoolTaskExecutor defaultExecutor;

	FloodController(ThumbnailService thumbnails, ThreadPoolTaskExecutor applicationTaskExecutor) {
		this.thumbnails = thumbnails;
		this.defaultExecutor = applicationTaskExecutor;
	}

	@PostMapping("/flood")
	Flood flood(@RequestParam(defaultValue = DEFAULT_COUNT) int count) {
		return submit(checked(count), this.thumbnails::create);
	}

	@PostMapping("/default-executor/flood")
	synchronized Flood floodDefaultExecutor(@RequestParam(defaultValue = DEFAULT_COUNT) int count) {
		// Its queue has no bound, so the sample has to protect itself.
		if (checked(count) + this.defaultExecutor.getQueueSize() > MAX_COUNT) {
			throw new ResponseStatusException(HttpStatus.CONFLICT,
					"The sample queues at most " + MAX_COUNT + " jobs on the default executor");
		}
		return submit(count, this.thumbnails::createOnDefaultExecutor);
	}

	@GetMapping("/default-executor")
	Depth defaultExecutor() {
		return new Depth(this.defaultExecutor.getQueueSize(), this.defaultExecutor.getActiveCount());
	}

	/** Otherwise Ctrl-C would wait 30 seconds for the rest of a flood. */
	@EventListener(ContextClosedEvent.class)
	void dropDefaultBacklog() {
		this.defaultExecutor.getThreadPoolExecutor().getQueue().clear();
	}

	private static int checked(int count) {
		if (count < 1 || count > MAX_COUNT) {
			throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "count must be from 1 to " + MAX_COUNT);
		}
		return count;
	}

	private static Flood submit(int count, LongConsumer job) {
		int refused = 0;
		for (long photoId = 1; photoId <= count; photoId++) {
			try {
				job.accept(photoId);
			}
			catch (TaskRejectedException ex) {
				refused++;
			}
		}
		return new Flood(count - refused, refused);
	}

	record Flood(int accepted, int refused) {
	}

	record Depth(int queued, int running) {
	}

}
