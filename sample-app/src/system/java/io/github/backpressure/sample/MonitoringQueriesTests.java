package io.github.backpressure.sample;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.web.client.RestClientException;

import static org.assertj.core.api.Assertions.assertThat;

/** Runs what the docs ask of Prometheus against a real one that scrapes the sample. */
class MonitoringQueriesTests extends RunningSample {

	private static final Path DOCS = Path.of("../docs");

	@Test
	void everyQueryReturnsDataDuringAFlood(@TempDir Path directory) throws IOException {
		try (Prometheus prometheus = new Prometheus(this.port, directory)) {
			// A rate needs a scrape from before the flood.
			eventually().ignoreExceptionsInstanceOf(RestClientException.class)
				.until(() -> !prometheus.query("backpressure_capacity").isEmpty());
			post("/flood");
			for (String query : queries()) {
				eventually().untilAsserted(() -> assertThat(prometheus.query(query)).as(query).isNotEmpty());
			}
		}
	}

	private static List<String> queries() throws IOException {
		JsonNode dashboard = JsonMapper.shared().readTree(DOCS.resolve("grafana-dashboard.json"));
		List<String> panels = dashboard.findValuesAsString("expr");
		List<String> variables = find("label_values\\((.*), \\w+\\)",
				String.join("\n", dashboard.findValuesAsString("query")));
		// An alert's whole expression is empty while all is well, so its meters stand in.
		List<String> alertMeters = find("(backpressure_\\w+)", Files.readString(DOCS.resolve("prometheus-alerts.yml")));
		List<String> scaling = find("(?:query|metricsQuery): '(.*)'", Files.readString(DOCS.resolve("monitoring.md")));
		List<List<String>> sources = List.of(panels, variables, alertMeters, scaling);
		assertThat(sources).noneMatch(List::isEmpty);
		return sources.stream().flatMap(List::stream).map(MonitoringQueriesTests::fillIn).distinct().toList();
	}

	private static List<String> find(String regex, String text) {
		return Pattern.compile(regex).matcher(text).results().map((match) -> match.group(1)).toList();
	}

	/** Does what Grafana and the Prometheus adapter do with their placeholders. */
	private static String fillIn(String query) {
		return query.replace("$__rate_interval", "1m")
			.replaceAll("\\$(job|instance|queue)", ".*")
			.replace("<<.LabelMatchers>>", "job=\"sample\"")
			.replace("<<.GroupBy>>", "instance");
	}

}
