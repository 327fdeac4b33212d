package io.github.backpressure.sample;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

import org.springframework.stereotype.Component;

/** Stands in for a remote index, which fails every second write for a photo. */
@Component
class SearchIndex {

	private final Map<Long, Caption> captions = new HashMap<>();

	private final Set<Long> justFailed = new HashSet<>();

	/** Returns the caption's new version. */
	synchronized long put(long photoId, String text) throws IOException {
		if (this.justFailed.add(photoId)) {
			throw new IOException("The index is busy");
		}
		this.justFailed.remove(photoId);
		Caption caption = new Caption(text, get(photoId).version() + 1);
		this.captions.put(photoId, caption);
		return caption.version();
	}

	synchronized Caption get(long photoId) {
		return this.captions.getOrDefault(photoId, new Caption("", 0));
	}

	record Caption(String text, long version) {
	}

}
