package io.github.backpressure.resource;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import java.util.logging.Handler;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Collects the warnings that the package logs during a test. */
final class Warnings extends Handler implements BeforeEachCallback, AfterEachCallback {

	private final java.util.logging.Logger logger = java.util.logging.Logger.getLogger(Warnings.class.getPackageName());

	private final List<String> messages = new CopyOnWriteArrayList<>();

	List<String> messages() {
		return this.messages;
	}

	@Override
	public void beforeEach(ExtensionContext context) {
		this.logger.addHandler(this);
	}

	@Override
	public void afterEach(ExtensionContext context) {
		close();
	}

	@Override
	public void publish(LogRecord record) {
		if (record.getLevel().equals(java.util.logging.Level.WARNING)) {
			this.messages.add(record.getMessage());
		}
	}

	@Override
	public void flush() {
	}

	@Override
	public void close() {
		this.logger.removeHandler(this);
	}

}
