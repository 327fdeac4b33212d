package io.github.backpressure.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.github.backpressure.autoconfigure.TestApplication;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;

/** Holds the manual's examples and links to what is in the repository. */
class DocumentationTests {

	private static final Path ROOT = Path.of("..");

	private static final Pattern BLOCK = Pattern.compile("(?ms)^( *)```(\\w*)\\R(.*?)^ *```");

	private static final Pattern LINK = Pattern.compile("]\\((?![a-z]+:)([^)\\s]+)\\)");

	private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

	private static final List<String> sources = children(ROOT).map((module) -> module.resolve("src"))
		.filter(Files::isDirectory)
		.flatMap(DocumentationTests::descendants)
		.filter((path) -> path.toString().endsWith(".java"))
		.map((path) -> squeeze(read(path)))
		.toList();

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@ParameterizedTest
	@MethodSource("javaBlocks")
	void javaExampleIsQuotedFromASourceFile(String block) {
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

	static Stream<Named<String>> javaBlocks() {
		return blocks("java");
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
