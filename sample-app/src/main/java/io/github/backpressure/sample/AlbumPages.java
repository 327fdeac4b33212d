package io.github.backpressure.sample;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.channel.Completion;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/**
 * A coalescing stage. Each new thumbnail changes its album's page, which is slow to
 * render, so the changes that arrive meanwhile share one render, and none is lost.
 */
@RestController
class AlbumPages {

	private static final int ALBUMS = 4;

	private static final long RENDER_MILLIS = 200;

	private final Map<Integer, Page> pages = new ConcurrentHashMap<>();

	private final Channel<Change, Page> changes;

	AlbumPages(Channels channels) {
		this.changes = channels.named("albums", Change.class)
			.coalesceBy(Change::album, Change::merge)
			.onCompletion(this::publish)
			.build((change, attempt) -> render(change));
	}

	void photoAdded(long photoId) {
		this.changes.send(new Change(Math.floorMod(photoId, ALBUMS), 1)).orThrow();
	}

	@GetMapping("/albums/{album}")
	Page page(@PathVariable int album) {
		return this.pages.getOrDefault(album, new Page(0, 0));
	}

	private Page render(Change change) throws InterruptedException {
		Thread.sleep(RENDER_MILLIS);
		Page before = page(change.album());
		return new Page(before.photos() + change.added(), before.renders() + 1);
	}

	private void publish(Completion<Change, Page> completion) {
		completion.result().ifPresent((page) -> this.pages.put(completion.item().album(), page));
	}

	record Change(int album, long added) {

		Change merge(Change newer) {
			return new Change(this.album, this.added + newer.added);
		}

	}

	record Page(long photos, long renders) {
	}

}
