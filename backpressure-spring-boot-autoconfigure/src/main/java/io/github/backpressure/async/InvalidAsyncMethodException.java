package io.github.backpressure.async;

/** Thrown at start-up for an {@code @Async} method that cannot work as annotated. */
public final class InvalidAsyncMethodException extends IllegalStateException {

	private static final long serialVersionUID = 1L;

	private final String action;

	InvalidAsyncMethodException(String description, String action) {
		super(description);
		this.action = action;
	}

	/** Returns what would cure it. */
	public String getAction() {
		return this.action;
	}

}
