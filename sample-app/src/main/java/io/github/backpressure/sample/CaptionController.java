package io.github.backpressure.sample;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.channel.Retry;
import io.github.backpressure.channel.SendStatus;

import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/**
 * An ordered, deduplicated, retrying stage. The edits of a photo's caption reach a flaky
 * index in order, and an edit that a client repeats while it is on its way counts once.
 */
@RestController
class CaptionController {

	private static final int MAX_LENGTH = 200;

	private static final int MAX_ATTEMPTS = 5;

	private final SearchIndex index;

	private final Channel<Edit, Long> edits;

	CaptionController(Channels channels, SearchIndex index) {
		this.index = index;
		this.edits = channels.named("captions", Edit.class)
			.serializeBy(Edit::photoId)
			.deduplicateBy((edit) -> List.of(edit.photoId(), edit.number()))
			.retry((edit, error, attempt) -> (error instanceof IOException && attempt < MAX_ATTEMPTS)
					? Retry.first(Duration.ofMillis(100L * attempt)) : Retry.never())
			.build((edit, attempt) -> index.put(edit.photoId(), edit.text()));
	}

	@PostMapping("/photos/{id}/caption")
	@ResponseStatus(HttpStatus.ACCEPTED)
	Answer edit(@PathVariable long id, @RequestParam long edit, @RequestParam String text) {
		if (id < 1 || id > FloodController.MAX_COUNT || text.length() > MAX_LENGTH) {
			throw new ResponseStatusException(HttpStatus.BAD_REQUEST,
					"id must be from 1 to %d, and text at most %d characters".formatted(FloodController.MAX_COUNT,
							MAX_LENGTH));
		}
		SendStatus status = this.edits.send(new Edit(id, edit, text)).status();
		if (status.isRefused()) {
			throw new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE, "Too many edits are waiting");
		}
		return new Answer(status.label());
	}

	@GetMapping("/photos/{id}/caption")
	SearchIndex.Caption caption(@PathVariable long id) {
		return this.index.get(id);
	}

	record Edit(long photoId, long number, String text) {
	}

	record Answer(String status) {
	}

}
