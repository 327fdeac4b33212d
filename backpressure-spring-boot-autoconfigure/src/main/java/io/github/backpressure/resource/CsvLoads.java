package io.github.backpressure.resource;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;

/**
 * Reads a table with a row for each resource ({@code db,0.39}), or with a row of names
 * above one row of loads, as a database client prints a query's result. The header is the
 * row that names the columns, else the last before any number; rows above it are titles.
 */
final class CsvLoads {

	/** The comma comes last, as it may be the decimal mark beside any of the others. */
	private static final List<Character> SEPARATORS = List.of(';', '\t', '|', ',');

	private static final Pattern NAME_COLUMN = Pattern.compile("(?i)\\h*(resource|name)\\h*");

	private static final Pattern LOAD_COLUMN = Pattern.compile("(?i)\\h*(load|value)[\\h(%)]*");

	private CsvLoads() {
	}

	static void parse(String text, BiConsumer<String, String> sink) {
		List<List<String>> rows = rows(text);
		int first = 0;
		while (first < rows.size() && rows.get(first).stream().noneMatch(Loads::isNumber)) {
			first++;
		}
		if (first == rows.size()) {
			return;
		}
		boolean wide = filled(rows.get(first)).stream().allMatch(Loads::isNumber);
		// Below a header that names its columns, a row without a number is a bad value.
		int headerRow = IntStream.range(0, wide ? 0 : first)
			.filter((i) -> column(rows.get(i), NAME_COLUMN) >= 0 && column(rows.get(i), LOAD_COLUMN) >= 0)
			.findFirst()
			.orElse(first - 1);
		List<String> header = (headerRow >= 0) ? rows.get(headerRow) : List.of();
		for (List<String> row : rows.subList(headerRow + 1, rows.size())) {
			if (row.equals(header)) {
				continue;
			}
			if (wide) {
				parseRowOfLoads(header, row, sink);
			}
			else {
				parseNamedRow(header, row, sink);
			}
		}
	}

	private static void parseRowOfLoads(List<String> header, List<String> row, BiConsumer<String, String> sink) {
		if (header.size() != row.size()) {
			throw new IllegalArgumentException("the row " + Loads.quote(String.join(",", row))
					+ " needs one name for each load: write rows such as db,0.39");
		}
		for (int i = 0; i < header.size(); i++) {
			if (!header.get(i).isEmpty()) {
				sink.accept(header.get(i), row.get(i));
			}
		}
	}

	private static void parseNamedRow(List<String> header, List<String> row, BiConsumer<String, String> sink) {
		int name = column(header, NAME_COLUMN);
		int load = column(header, LOAD_COLUMN);
		boolean byHeader = name >= 0 && load >= 0 && row.size() == header.size();
		List<String> cells = byHeader ? List.of(row.get(name), row.get(load)) : filled(row);
		boolean percentages = (byHeader ? header.get(load) : String.join("", header)).contains("%");
		// Several values are all passed on, so that none of them is picked by guess.
		for (String value : (cells.size() > 1) ? cells.subList(1, cells.size()) : List.of("")) {
			sink.accept(cells.get(0),
					(percentages && Loads.isNumber(value) && !value.endsWith("%")) ? value + "%" : value);
		}
	}

	private static int column(List<String> header, Pattern title) {
		return IntStream.range(0, header.size())
			.filter((i) -> title.matcher(header.get(i)).matches())
			.findFirst()
			.orElse(-1);
	}

	/**
	 * Splits by the separator that gives the most rows with a number beside another cell.
	 */
	private static List<List<String>> rows(String text) {
		List<List<String>> best = List.of();
		long bestScore = -1;
		for (char separator : SEPARATORS) {
			List<List<String>> rows = rows(text, separator);
			long score = rows.stream()
				.filter((row) -> filled(row).size() > 1 && row.stream().anyMatch(Loads::isNumber))
				.count();
			if (score > bestScore) {
				best = rows;
				bestScore = score;
			}
		}
		return best;
	}

	private static List<List<String>> rows(String text, char separator) {
		try (Stream<CsvRecord> records = CsvReader.builder()
			.fieldSeparator(separator)
			.commentStrategy(CommentStrategy.SKIP)
			.allowExtraFields(true)
			.allowMissingFields(true)
			.trimWhitespacesAroundQuotes(true)
			.ofCsvRecord(text)
			.stream()) {
			return records.map((row) -> row.getFields().stream().map(Loads::strip).toList())
				.filter((row) -> !filled(row).isEmpty() && !row.get(0).startsWith("#"))
				.toList();
		}
		catch (CsvParseException ex) {
			// Quotes that fit one separator are misplaced for the others.
			return List.of();
		}
	}

	private static List<String> filled(List<String> row) {
		return row.stream().filter((cell) -> !cell.isEmpty()).toList();
	}

}
