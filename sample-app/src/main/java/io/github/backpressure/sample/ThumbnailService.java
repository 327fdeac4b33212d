package io.github.backpressure.sample;

import java.util.concurrent.CompletableFuture;

import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

/**
 * The background job: it queries a photo, decodes it to a large bitmap, and shrinks that.
 */
@Service
class ThumbnailService {

	static final int WIDTH = 240;

	private final PhotoStore photos;

	private final NotificationService notifications;

	private final AlbumPages albums;

	ThumbnailService(PhotoStore photos, NotificationService notifications, AlbumPages albums) {
		this.albums = albums;
		this.photos = photos;
		this.notifications = notifications;
	}

	/**
	 * Returns the thumbnail's size in bytes. A flood learns from {@code onStart} that it
	 * runs.
	 */
	@Async("thumbnails")
	CompletableFuture<Integer> create(long photoId, Runnable onStart) {
		onStart.run();
		byte[] thumbnail = Images.shrink(this.photos.original(photoId), WIDTH);
		this.albums.photoAdded(photoId);
		this.notifications.send(photoId, thumbnail);
		return CompletableFuture.completedFuture(thumbnail.length);
	}

	/** The same work on Spring Boot's default executor, for comparison. */
	@Async
	CompletableFuture<Integer> createOnDefaultExecutor(long photoId, Runnable onStart) {
		// A call on this object passes no proxy, and so stays on this thread.
		return create(photoId, onStart);
	}

}
