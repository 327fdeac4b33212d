package io.github.backpressure.autoconfigure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import io.github.backpressure.constraint.ConstraintStrategies;
import org.junit.jupiter.api.Test;

import org.springframework.mock.env.MockEnvironment;

import static org.assertj.core.api.Assertions.assertThat;

class MetadataTests {

	private static final Pattern ROW = Pattern.compile("^\\| `(backpressure\\.[^`]+)` \\| (?:`([^`]*)`)?[^|]*\\|",
			Pattern.MULTILINE);

	private final DocumentContext metadata = JsonPath
		.parse(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")));

	private final List<Map<String, Object>> properties = this.metadata
		.read("properties[?(@.name =~ /backpressure.*/)]");

	MetadataTests() throws IOException {
	}

	@Test
	void everyPropertyHasATypeAndADescription() {
		assertThat(this.properties).isNotEmpty()
			.allSatisfy((property) -> assertThat(property).containsKeys("type", "description"));
	}

	@Test
	void referenceTableHasEveryPropertyWithItsDefault() throws IOException {
		Map<String, String> documented = ROW.matcher(Files.readString(Path.of("../docs/configuration.md")))
			.results()
			.collect(Collectors.toMap((row) -> row.group(1), (row) -> Objects.toString(row.group(2), "")));
		assertThat(documented).isEqualTo(this.properties.stream()
			.collect(Collectors.toMap((property) -> property.get("name"),
					(property) -> Objects.toString(property.get("defaultValue"), ""))));
	}

	@Test
	void statedDefaultsAreTheRealOnes() {
		MockEnvironment bare = new MockEnvironment().withProperty("backpressure.executors.work.type",
				"resource-constraining");
		MockEnvironment stated = new MockEnvironment();
		stated.setProperty("backpressure.executors.work.type", "resource-constraining");
		this.properties.stream()
			.filter((property) -> property.containsKey("defaultValue"))
			.forEach((property) -> stated.setProperty((String) property.get("name"),
					property.get("defaultValue").toString()));
		assertThat(new BackpressureConfiguration(stated).executors())
			.isEqualTo(new BackpressureConfiguration(bare).executors());
	}

	@Test
	void strategyHintsAreTheBuiltInStrategies() {
		assertThat(this.metadata
			.<List<String>>read("hints[?(@.name == 'backpressure.defaults.strategy')].values[*].value"))
			.containsAll(ConstraintStrategies.builtIn().keySet());
	}

}
