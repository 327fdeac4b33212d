package io.github.backpressure.docs;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

import io.github.backpressure.resource.ResourceMonitor;
import io.github.backpressure.resource.ResourceMonitors;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.context.annotation.Bean;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** The examples of {@code docs/resources.md}. */
class ResourceExamplesTests {

	@Bean
	ResourceMonitor diskMonitor() {
		File spool = new File(System.getProperty("java.io.tmpdir"));
		return () -> Map.of("disk", 1 - (double) spool.getUsableSpace() / spool.getTotalSpace());
	}

	@Test
	void diskMonitorReportsALoad() {
		assertThat(diskMonitor().loads().get("disk")).isBetween(0.0, 1.0);
	}

	@Test
	void combinedMonitorReportsTheBusiestDatabase(@TempDir Path directory) throws IOException {
		Path replicaFile = Files.writeString(directory.resolve("replica.properties"), "db = 70%");
		ResourceMonitor primary = () -> Map.of("db", 0.4);

		ResourceMonitor databases = ResourceMonitors.highestWins(
				ResourceMonitors.cached(primary, Duration.ofSeconds(5)),
				ResourceMonitors.smoothed(ResourceMonitors.file(replicaFile), Duration.ofSeconds(30)));

		try (ResourceSampler sampler = ResourceSampler.builder().monitor("databases", databases).build()) {
			sampler.start();
			await().until(() -> sampler.readings().smoothed("db") == 0.7);
		}
	}

}
