package io.github.backpressure.sample;

import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Accepts one job with 202. The starter answers a refusal with 503. */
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

}
