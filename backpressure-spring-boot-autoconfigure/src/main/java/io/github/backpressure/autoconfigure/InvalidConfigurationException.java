package io.github.backpressure.autoconfigure;

/** Thrown at start-up for configuration that cannot work. */
final class InvalidConfigurationException extends IllegalStateException {

	private static final long serialVersionUID = 1L;

	private final String action;

	InvalidConfigurationException(String description, String action) {
		super(description);
		this.action = action;
	}

	String getAction() {
		return this.action;
	}

}
