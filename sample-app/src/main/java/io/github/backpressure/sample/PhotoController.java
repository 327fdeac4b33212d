package io.github.backpressure.sample;

import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** What the service's users ask for. */
@RestController
class PhotoController {

	private static final int ICON_WIDTH = 64;

	private final PhotoStore photos;

	private final ThumbnailService thumbnails;

	PhotoController(PhotoStore photos, ThumbnailService thumbnails) {
		this.photos = photos;
		this.thumbnails = thumbnails;
	}

	/**
	 * An ordinary request, which needs a connection and a little CPU. The page times it.
	 */
	@GetMapping(path = "/photos/{id}/icon", produces = MediaType.IMAGE_JPEG_VALUE)
	byte[] icon(@PathVariable long id) {
		return Images.shrink(this.photos.preview(id), ICON_WIDTH);
	}

	/** Accepts one job with 202. The starter answers a refusal with 503. */
	@PostMapping("/photos/{id}/thumbnail")
	@ResponseStatus(HttpStatus.ACCEPTED)
	@SuppressWarnings("FutureReturnValueIgnored")
	void createThumbnail(@PathVariable long id) {
		this.thumbnails.create(id, () -> {
		}).whenComplete((result, failure) -> Flood.logFailure(failure));
	}

}
