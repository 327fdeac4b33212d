package io.github.backpressure.constraint;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Properties;

import io.github.backpressure.internal.gate.LearnedState;
import io.github.backpressure.internal.support.PeriodicTask;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Keeps learned costs and scaling factors across restarts. The file is replaced
 * atomically, at intervals and on {@link #close()}. Nothing that is wrong with it stops
 * the application: a damaged file means a fresh start, and a newer version's file is left
 * untouched.
 */
public final class LearningFile implements AutoCloseable {

	private static final Logger logger = System.getLogger(LearningFile.class.getName());

	private static final long MAX_BYTES = 32 * 1024 * 1024;

	private final Path file;

	private final Admission admission;

	private final PeriodicTask timer;

	/** Guarded by this, as are the next two. */
	private boolean writable = true;

	private boolean failing;

	private @Nullable LearnedState saved;

	private LearningFile(Path file, Admission admission, Duration interval) {
		this.timer = new PeriodicTask("backpressure-learning", interval, this::save);
		this.file = file.toAbsolutePath();
		this.admission = admission;
	}

	/** Teaches an admission what the file holds, and from then on saves once a minute. */
	public static LearningFile open(Path file, Admission admission) {
		return open(file, admission, Duration.ofMinutes(1));
	}

	/**
	 * Teaches an admission what the file holds, and from then on saves at an interval.
	 */
	public static LearningFile open(Path file, Admission admission, Duration interval) {
		LearningFile learning = new LearningFile(file, admission, interval);
		learning.load();
		learning.timer.start();
		return learning;
	}

	private synchronized void load() {
		try {
			if (Files.size(this.file) > MAX_BYTES) {
				throw new IOException("it is larger than 32 MB");
			}
			Properties properties = new Properties();
			try (Reader reader = new UnicodeReader(Files.newInputStream(this.file))) {
				properties.load(reader);
			}
			int format = LearnedState.formatOf(properties);
			if (format > LearnedState.FORMAT) {
				this.writable = false;
				logger.log(Level.WARNING, "The learning file " + this.file + " has format " + format
						+ ", from a newer version; it is neither read nor written");
				return;
			}
			this.admission.gates.restore(LearnedState.from(properties));
		}
		catch (NoSuchFileException ex) {
			logger.log(Level.DEBUG, "There is no learning file " + this.file + " yet");
		}
		catch (IOException | IllegalArgumentException ex) {
			logger.log(Level.WARNING,
					"The learning file " + this.file + " cannot be used (" + ex + "); learning starts afresh");
		}
	}

	/** Writes the file now, if anything has been learned since it was last written. */
	public synchronized void save() {
		LearnedState state = this.admission.gates.learned();
		if (!this.writable || state.equals(this.saved)) {
			return;
		}
		try {
			write(state.toProperties());
			this.saved = state;
			this.failing = false;
		}
		catch (IOException ex) {
			if (!this.failing) {
				logger.log(Level.WARNING, "The learning file " + this.file + " cannot be written (" + ex + ")");
			}
			this.failing = true;
		}
	}

	private void write(Properties properties) throws IOException {
		// One fixed name, so that a killed process leaves no more than one behind.
		Path draft = this.file.resolveSibling(this.file.getFileName() + ".tmp");
		Files.createDirectories(this.file.getParent());
		try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.CREATE, StandardOpenOption.WRITE,
				StandardOpenOption.TRUNCATE_EXISTING); OutputStream out = Channels.newOutputStream(channel)) {
			properties.store(out, "Learned task costs. Safe to delete; not for editing.");
			channel.force(true);
		}
		Files.move(draft, this.file, StandardCopyOption.ATOMIC_MOVE);
	}

	/** Saves for the last time. */
	@Override
	public synchronized void close() {
		this.timer.stop();
		save();
	}

}
