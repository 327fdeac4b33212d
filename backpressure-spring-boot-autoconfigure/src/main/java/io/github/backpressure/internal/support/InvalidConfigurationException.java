package io.github.backpressure.internal.support;

/** Thrown at start-up for properties or annotations that cannot work. */
public final class InvalidConfigurationException extends IllegalStateException {

	private static final long serialVersionUID = 1L;

	private final String action;

	public InvalidConfigurationException(String description, String action) {
		super(description);
		this.action = action;
	}

	/** Returns what the user can do about the problem. */
	public String getAction() {
		return this.action;
	}

}
