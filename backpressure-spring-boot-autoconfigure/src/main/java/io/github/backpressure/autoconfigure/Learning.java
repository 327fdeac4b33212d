package io.github.backpressure.autoconfigure;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.LearningFile;
import org.jspecify.annotations.Nullable;

/** Holds the learning file, if one is configured, from the first queue on. */
final class Learning implements AutoCloseable {

	private final @Nullable Path path;

	private final Admission admission;

	private @Nullable LearningFile file;

	Learning(BackpressureConfiguration configuration, Admission admission) {
		String name = configuration.properties().learning().file();
		this.path = (name != null && !name.isEmpty()) ? path(name, configuration.binder()) : null;
		this.admission = admission;
	}

	private static Path path(String name, PropertyBinder binder) {
		String key = BackpressureProperties.PREFIX + ".learning.file";
		try {
			Path path = Path.of(name);
			if (Files.isDirectory(path)) {
				throw binder.invalid("must name a file, but '" + name + "' is a directory", key);
			}
			return path;
		}
		catch (InvalidPathException ex) {
			throw binder.invalid("cannot be used: " + ex.getMessage(), key);
		}
	}

	synchronized void open() {
		if (this.path != null && this.file == null) {
			this.file = LearningFile.open(this.path, this.admission);
		}
	}

	@Override
	public synchronized void close() {
		if (this.file != null) {
			this.file.close();
		}
	}

}
