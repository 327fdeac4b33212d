package io.github.backpressure.sample;

import org.springframework.core.task.TaskRejectedException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Accepts one job with 202, or refuses it with 503. */
@RestController
class ThumbnailController {

	private final ThumbnailService thumbnails;

	ThumbnailController(ThumbnailService thumbnails) {
		this.thumbnails = thumbnails;
	}

	@PostMapping("/photos/{id}/thumbnail")
	@ResponseStatus(HttpStatus.ACCEPTED)
	void create(@PathVariable long id) {
		this.thumbnails.create(id);
	}

	@ExceptionHandler
	ErrorResponse refused(TaskRejectedException ex) {
		return ErrorResponse.builder(ex, HttpStatus.SERVICE_UNAVAILABLE, "Too many thumbnails are waiting")
			.header(HttpHeaders.RETRY_AFTER, "1")
			.build();
	}

}
