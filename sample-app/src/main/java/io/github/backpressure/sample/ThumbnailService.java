package io.github.backpressure.sample;

import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

/** Makes thumbnails in the background. */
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

	@Async("thumbnails")
	void create(long photoId) {
		byte[] thumbnail = Images.shrink(this.photos.load(photoId), WIDTH);
		this.albums.photoAdded(photoId);
		this.notifications.send(photoId, thumbnail);
	}

	/** The same work on Spring Boot's default executor, for comparison. */
	@Async
	void createOnDefaultExecutor(long photoId) {
		// A call on this object passes no proxy, and so stays on this thread.
		create(photoId);
	}

}
