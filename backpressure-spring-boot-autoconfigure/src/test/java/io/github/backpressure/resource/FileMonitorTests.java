package io.github.backpressure.resource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class FileMonitorTests {

	@RegisterExtension
	final Warnings warnings = new Warnings();

	@TempDir
	Path directory;

	private Instant now = Instant.parse("2027-01-01T10:00:00Z");

	@Test
	void missingFileKeepsItsLoadsForTheGracePeriodAndRecovers() throws IOException {
		FileMonitor monitor = monitor(Duration.ZERO);
		write("db=0.95", this.now);
		monitor.loads();
		Files.delete(file());
		assertThat(after(10, monitor)).containsEntry("db", 0.95);
		assertThat(after(1, monitor)).containsEntry("db", Double.NaN);
		write("db=0.2", this.now);
		assertThat(after(1, monitor)).containsEntry("db", 0.2);
		assertThat(this.warnings.messages()).singleElement().asString().contains("does not exist");
	}

	@Test
	void badValueIsLoggedOnceAndLeavesTheOthersAlone() throws IOException {
		FileMonitor monitor = monitor(Duration.ZERO);
		write("db=0.95\ncache=0.1", this.now);
		monitor.loads();
		write("db=39\ncache=0.2", this.now);
		assertThat(after(2, monitor)).isEqualTo(Map.of("db", 0.95, "cache", 0.2));
		write("db=41\ncache=0.3", this.now);
		assertThat(after(9, monitor)).isEqualTo(Map.of("db", Double.NaN, "cache", 0.3));
		assertThat(this.warnings.messages()).singleElement().asString().contains("'db'", "ambiguous");
	}

	@Test
	void lineThatGoesMissingKeepsItsLoadOnlyForTheGracePeriod() throws IOException {
		FileMonitor monitor = monitor(Duration.ZERO);
		write("cache=0.1\ndb=0.95", this.now);
		monitor.loads();
		write("cache=0.1", this.now);
		assertThat(after(2, monitor)).containsEntry("db", 0.95);
		assertThat(after(9, monitor)).containsEntry("db", Double.NaN);
		assertThat(this.warnings.messages()).singleElement().asString().contains("no longer in the file");
	}

	@Test
	void scriptCanMarkALoadUnavailableAtOnce() throws IOException {
		FileMonitor monitor = monitor(Duration.ZERO);
		write("db=0.95", this.now);
		monitor.loads();
		write("db=-1", this.now);
		assertThat(after(2, monitor)).containsEntry("db", Double.NaN);
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 3600 })
	void fileThatIsNoLongerWrittenBecomesUnavailableWhateverItsWritersClockSaid(int secondsAhead) throws IOException {
		FileMonitor monitor = monitor(Duration.ofMinutes(1));
		write("db=0.95", this.now.plusSeconds(secondsAhead));
		monitor.loads();
		assertThat(after(60, monitor)).containsEntry("db", 0.95);
		assertThat(after(10, monitor)).containsEntry("db", 0.95);
		assertThat(after(1, monitor)).containsEntry("db", Double.NaN);
		assertThat(this.warnings.messages()).singleElement().asString().contains("outdated");
	}

	@Test
	void oldFileGivesOnlyItsNamesUnlessAgeIsIgnored() throws IOException {
		write("db=0.95", this.now.minus(Duration.ofDays(30)));
		assertThat(monitor(Duration.ofMinutes(1)).loads()).containsEntry("db", Double.NaN);
		assertThat(monitor(Duration.ZERO).loads()).containsEntry("db", 0.95);
	}

	@Test
	void fragmentOfAFileNamesNoResource() throws IOException {
		write("d", this.now);
		assertThat(monitor(Duration.ZERO).loads()).isEmpty();
	}

	private FileMonitor monitor(Duration maxAge) {
		return new FileMonitor(file(), maxAge, Duration.ofSeconds(10), () -> this.now);
	}

	private Map<String, Double> after(int seconds, FileMonitor monitor) {
		this.now = this.now.plusSeconds(seconds);
		return monitor.loads();
	}

	private void write(String content, Instant modified) throws IOException {
		Files.setLastModifiedTime(Files.writeString(file(), content), FileTime.from(modified));
	}

	private Path file() {
		return this.directory.resolve("load.properties");
	}

}
