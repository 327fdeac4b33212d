package io.github.backpressure.resource;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;

class LoadFileFormatTests {

	@RegisterExtension
	final Warnings warnings = new Warnings();

	@TempDir
	Path directory;

	static Stream<Arguments> goodFiles() {
		return Stream.of(
				files("properties", "db=0.39\ncache=0.2", "\ufeff# loads\r\n\r\n  DB = 39%  \r\ncache : 20 %\r\n",
						"[loads]\n; note\ndb = \"0.39\" # primary\ncache 0,2\n", "db=0.39\ncache=0.2\ndb=0.39\n"),
				files("json", "{\"db\":0.39,\"cache\":0.2}",
						"\ufeff// loads\r\n{\r\n\r\n \"DB\": \" 39% \", # primary\r\n 'cache': .2,\r\n}\r\n"),
				files("csv", "db,0.39\ncache,0.2",
						"\ufeff# loads\r\nresource,load\r\n\r\n DB , 39% \r\n,\r\n\"cache\", \"0.2\"\r\n",
						"sep=;\nLoads, by server\nresource;load\ndb;0,39\ncache;0,2\n", "db\t0.39\t\ncache\t0.2\t\n",
						"db,cache\n0.39,0.2\n", "resource,load,note\ndb,0.39,a; b\ncache,0.2,\n",
						"Loads\ndb\tcache\n0,39\t0,2", "db,\t0.39\t\ncache\t,0.2", "# a; b\ndb | 0.39\ncache | 0.2",
						"time,load,name\n12:00,0.39,db\n12:00,0.2,cache\n", "resource,load (%)\ndb,39\ncache,20\n"))
			.flatMap((files) -> files);
	}

	@ParameterizedTest
	@MethodSource("goodFiles")
	void fileAsPeopleSaveItReadsLikeACleanOne(String extension, String content) throws IOException {
		assertThat(read(extension, content.getBytes(StandardCharsets.UTF_8)))
			.isEqualTo(Map.of("db", 0.39, "cache", 0.2));
		assertThat(this.warnings.messages()).isEmpty();
	}

	@Test
	void fileFromWindowsPowerShellReadsLikeACleanOne() throws IOException {
		assertThat(read("txt", "\ufeffdb = 0.39\r\n".getBytes(StandardCharsets.UTF_16LE)))
			.isEqualTo(Map.of("db", 0.39));
	}

	@Test
	void commentInAnotherEncodingIsPassedOver() throws IOException {
		assertThat(read("properties", "# caf\u00e9\ndb=0.39".getBytes(StandardCharsets.ISO_8859_1)))
			.isEqualTo(Map.of("db", 0.39));
		assertThat(this.warnings.messages()).isEmpty();
	}

	static Stream<Arguments> tablesWithOneBadValue() {
		return Stream.of(Arguments.of("resource,load\ndb,n/a\ncache,0.2", "db", "cache", 0.2),
				Arguments.of("db,N/A\ncache,0.2", "db", "cache", 0.2),
				Arguments.of("db,\ncache,0.2", "db", "cache", 0.2), Arguments.of("db,%\ncache,0.9", "db", "cache", 0.9),
				Arguments.of("db\tcache\n0.39\tNULL", "cache", "db", 0.39),
				Arguments.of("db\tcache\nNULL\t0.2", "db", "cache", 0.2),
				Arguments.of("time,db\n2027-01-01T10:00,0.39", "time", "db", 0.39),
				Arguments.of("server,usage\ndb,0.39", "server", "db", 0.39));
	}

	@ParameterizedTest
	@MethodSource("tablesWithOneBadValue")
	void badValueInATableIsReportedAndChangesNoOther(String content, String bad, String good, double load)
			throws IOException {
		assertThat(read("csv", content.getBytes(StandardCharsets.UTF_8)))
			.isEqualTo(Map.of(bad, Double.NaN, good, load));
		assertThat(this.warnings.messages()).singleElement().asString().contains("no load for '" + bad + "'");
	}

	@Test
	void onlyTheFormatThatNeedsAnExcludedParserIsRefused() throws Exception {
		URL library = ResourceMonitors.class.getProtectionDomain().getCodeSource().getLocation();
		try (URLClassLoader bare = new URLClassLoader(new URL[] { library }, ClassLoader.getPlatformClassLoader())) {
			Class<?> monitors = bare.loadClass(ResourceMonitors.class.getName());
			Method loads = bare.loadClass(ResourceMonitor.class.getName()).getMethod("loads");
			List<Object> results = new ArrayList<>();
			for (String extension : List.of("properties", "csv", "json")) {
				Path file = Files.writeString(this.directory.resolve("load." + extension), "db=0.39");
				results.add(loads.invoke(monitors.getMethod("file", Path.class).invoke(null, file)));
			}
			assertThat(results).containsExactly(Map.of("db", 0.39), Map.of(), Map.of());
			assertThat(this.warnings.messages()).hasSize(2).allMatch((message) -> message.contains("class path"));
		}
	}

	static Stream<Arguments> badFiles() {
		return Stream.of(Arguments.of("properties", "db=39", "write 39%"),
				Arguments.of("properties", "db=0.", "'0.' is not a load"),
				Arguments.of("properties", "db=0.3\nDB=0.4", "both '0.3' and '0.4'"),
				Arguments.of("properties", "", "half-written"),
				Arguments.of("properties", "db=0.3\n" + "#".repeat(LoadFile.MAX_BYTES), "larger than 64 KB"),
				Arguments.of("properties",
						IntStream.range(0, 101).mapToObj((i) -> "r" + i + "=0\n").collect(Collectors.joining()),
						"more than 100"),
				Arguments.of("properties", "caf\u00e9=0.3", "save it as UTF-8"),
				Arguments.of("json", "{\"db\": 0.3", "half-written"), Arguments.of("json", "[0.3]", "one JSON object"),
				Arguments.of("json", "{\"db\": 0.3}{\"db\": 0.4}", "one JSON object"),
				Arguments.of("json", "{\"db\": {\"load\": 0.3}}", "is not a load"),
				Arguments.of("csv", "db,0,39", "more than two cells"),
				Arguments.of("csv", "db\n0.3\n0.4", "'0.3' names no resource"),
				Arguments.of("csv", "time,db\n10:00,0.3\n10:01,0.4", "'10:00,0.3' names no resource"),
				Arguments.of("csv", "server,usage (%)\ndb,1", "header of percentages"),
				Arguments.of("csv", "resource,load\ndb,0,39", "more cells than the header"),
				Arguments.of("csv", "resource,load,load\ndb,0.1,0.2\ncache,0.1,0.2", "more than two cells"),
				Arguments.of("csv", "db,cache\n0,39,0,2", "one name for each load"),
				Arguments.of("csv", "0.3", "names no resource"),
				Arguments.of("csv", "resource,load\n", "half-written"));
	}

	@ParameterizedTest
	@MethodSource("badFiles")
	void badFileGivesNoLoadAndOneMessageWithTheCause(String extension, String content, String cause)
			throws IOException {
		assertThat(read(extension, content.getBytes(StandardCharsets.ISO_8859_1)).values())
			.allMatch((load) -> load.isNaN());
		assertThat(this.warnings.messages()).singleElement().asString().contains("load." + extension, cause);
	}

	private Map<String, Double> read(String extension, byte[] content) throws IOException {
		return ResourceMonitors.file(Files.write(this.directory.resolve("load." + extension), content)).loads();
	}

	private static Stream<Arguments> files(String extension, String... contents) {
		return Stream.of(contents).map((content) -> Arguments.of(extension, content));
	}

}
