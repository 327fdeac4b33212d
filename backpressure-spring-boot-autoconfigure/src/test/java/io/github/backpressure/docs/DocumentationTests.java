package io.github.backpressure.docs;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import javax.tools.ToolProvider;

import io.github.backpressure.autoconfigure.TestApplication;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;

/** Holds the manual's examples and links to what is in the repository. */
class DocumentationTests {

	private static final Path ROOT = Path.of("..");

	private static final Pattern BLOCK = Pattern.compile("(?ms)^( *)```(\\w*)\\R(.*?)^ *```");

	private static final Pattern LINK = Pattern.compile("]\\((?![a-z]+:)([^)\\s]+)\\)");

	private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

	private static final Pattern IMPORT = Pattern.compile("(?m)^import ");

	private static final Pattern PUBLIC_TYPE = Pattern.compile("(?m)^public (?:final )?\\w+ (\\w+)");

	private static final List<String> sources = children(ROOT).map((module) -> module.resolve("src"))
		.filter(Files::isDirectory)
		.flatMap(DocumentationTests::descendants)
		.filter((path) -> path.toString().endsWith(".java"))
		.map((path) -> squeeze(read(path)))
		.toList();

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@ParameterizedTest
	@MethodSource("completeExamples")
	void exampleWithImportsCompiles(String block, @TempDir Path directory) throws IOException {
		Matcher publicType = PUBLIC_TYPE.matcher(block);
		Path source = directory.resolve((publicType.find() ? publicType.group(1) : "Example") + ".java");
		Files.writeString(source, block);
		ByteArrayOutputStream messages = new ByteArrayOutputStream();
		int status = ToolProvider.getSystemJavaCompiler()
			.run(null, messages, messages, "-proc:none", "-encoding", "UTF-8", "-classpath",
					System.getProperty("java.class.path"), "-d", directory.toString(), source.toString());
		assertThat(status).as("%s%n%s", block, messages).isZero();
	}

	@ParameterizedTest(allowZeroInvocations = true)
	@MethodSource("fragments")
	void exampleWithoutImportsIsQuotedFromASourceFile(String block) {
		String wanted = squeeze(block);
		assertThat(sources.stream().anyMatch((source) -> source.contains(wanted))).as("a source file has:%n%s", block)
			.isTrue();
	}

	@ParameterizedTest
	@MethodSource("configurations")
	void configurationExampleStartsAnApplication(String block) {
		// With lazy initialisation, a channel's settings are checked without its bean.
		this.app.withYaml(block)
			.withPropertyValues("spring.main.lazy-initialization=true", "backpressure.learning.file=")
			.withBean(SimpleMeterRegistry.class)
			.run((context) -> assertThat(context).as(block).hasNotFailed());
	}

	@ParameterizedTest
	@MethodSource("pages")
	void relativeLinksResolve(Path page) {
		assertThat(LINK.matcher(prose(page)).results().map((link) -> link.group(1)))
			.filteredOn((link) -> !resolves(page, link))
			.as("broken links in %s", page)
			.isEmpty();
	}

	private static boolean resolves(Path page, String link) {
		String[] parts = link.split("#", 2);
		Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
		return Files.exists(target) && (parts.length == 1 || HEADING.matcher(prose(target))
			.results()
			.anyMatch((title) -> anchor(title.group(1)).equals(parts[1])));
	}

	private static String anchor(String heading) {
		return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
	}

	static Stream<Path> pages() {
		return Stream.of(ROOT, ROOT.resolve("docs"), ROOT.resolve("sample-app"))
			.flatMap(DocumentationTests::children)
			.filter((path) -> path.toString().endsWith(".md"));
	}

	static Stream<Named<String>> completeExamples() {
		return blocks("java").filter((block) -> IMPORT.matcher(block.getPayload()).find());
	}

	static Stream<Named<String>> fragments() {
		return blocks("java").filter((block) -> !IMPORT.matcher(block.getPayload()).find());
	}

	static Stream<Named<String>> configurations() {
		return blocks("yaml")
			.filter((block) -> block.getPayload().lines().anyMatch((l) -> l.startsWith("backpressure")));
	}

	private static Stream<Named<String>> blocks(String language) {
		List<Named<String>> blocks = new ArrayList<>();
		pages().forEach((page) -> BLOCK.matcher(read(page))
			.results()
			.filter((block) -> block.group(2).equals(language))
			.map((block) -> block.group(3).indent(-block.group(1).length()))
			.forEach((text) -> blocks.add(Named.of(ROOT.relativize(page).toString(), text))));
		return blocks.stream();
	}

	private static String prose(Path page) {
		return BLOCK.matcher(read(page)).replaceAll("");
	}

	private static String squeeze(String code) {
		return code.replaceAll("\\s+", "");
	}

	private static Stream<Path> descendants(Path path) {
		return Files.isDirectory(path) ? children(path).flatMap(DocumentationTests::descendants) : Stream.of(path);
	}

	private static Stream<Path> children(Path directory) {
		try (Stream<Path> children = Files.list(directory)) {
			return children.sorted().toList().stream();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private static String read(Path file) {
		try {
			return Files.readString(file);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
