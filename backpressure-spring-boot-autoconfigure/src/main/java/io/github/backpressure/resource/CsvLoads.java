package io.github.backpressure.resource;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import io.github.backpressure.internal.support.Loads;

/**
 * Reads a table of one of three shapes, and refuses any other: rows below a header that
 * names the columns, a row of names above one row of loads, or bare rows such as
 * {@code db,0.39}. Only the first two may have a title.
 */
final class CsvLoads {

	private static final Pattern COMMENT_OR_QUOTED = Pattern.compile("(?m)^\\h*#.*|\"[^\"]*\"");

	/** Beside any of these, a comma is a decimal mark. A tab by a comma is padding. */
	private static final Pattern SEPARATOR = Pattern.compile("[;|]|(?<=[^,\\s]) *+\t(?!\\h*+(,|;|\\||$))");

	/** A missing value, a date or a time of day. */
	private static final Pattern NOT_A_NAME = Pattern
		.compile("(?i)|null|inf(inity)?|n/?a|\\\\n|\\p{Punct}+|\\d+[-/:]\\d.*|\\d+\\.\\d+\\.\\d{4}.*");

	private CsvLoads() {
	}

	static void parse(String text, BiConsumer<String, String> sink) {
		List<List<String>> rows = rows(text);
		for (int i = 0; i < rows.size() && rows.get(i).stream().noneMatch(Loads::isNumber); i++) {
			List<String> header = rows.get(i);
			List<List<String>> below = rows.subList(i + 1, rows.size());
			int name = column(header, "resource", "name");
			int load = column(header, "load", "value");
			if (name >= 0 && load >= 0) {
				String unit = header.get(load).contains("%") ? "%" : "";
				below.stream().filter((row) -> !row.equals(header)).forEach((row) -> {
					require(filled(row).allMatch((column) -> column < header.size()), row,
							"has more cells than the header");
					String value = cell(row, load);
					accept(row, cell(row, name), (Loads.isNumber(value) && !value.endsWith("%")) ? value + unit : value,
							sink);
				});
				return;
			}
			if (below.size() == 1 && isRowOfLoads(below.get(0), header)) {
				List<String> row = below.get(0);
				require(filled(row).noneMatch((column) -> cell(header, column).isEmpty()), row,
						"needs one name for each load");
				filled(header).forEach((column) -> sink.accept(header.get(column), cell(row, column)));
				return;
			}
		}
		for (List<String> row : rows) {
			List<String> cells = filled(row).mapToObj(row::get).toList();
			require(cells.size() <= 2, row, "has more than two cells");
			String value = cell(cells, 1);
			require(!(row.equals(rows.get(0)) && value.contains("%") && value.matches("\\p{L}.*")), row,
					"may be a header of percentages");
			accept(row, cells.get(0), value, sink);
		}
	}

	/** Two cells that begin with a name are a row such as {@code db,0.39} instead. */
	private static boolean isRowOfLoads(List<String> row, List<String> header) {
		int[] columns = filled(header).toArray();
		return IntStream.of(columns).mapToObj(header::get).allMatch(CsvLoads::isName)
				&& (columns.length > 2 || !isName(cell(row, columns[0])));
	}

	private static void accept(List<String> row, String name, String value, BiConsumer<String, String> sink) {
		require(isName(name), row, "names no resource");
		sink.accept(name, value);
	}

	private static void require(boolean condition, List<String> row, String fault) {
		if (!condition) {
			throw new IllegalArgumentException("the row " + Loads.quote(String.join(",", row)) + " " + fault
					+ ": write rows such as db,0.39, a header that names 'resource' and 'load',"
					+ " or a row of names above one row of loads");
		}
	}

	private static boolean isName(String cell) {
		return !Loads.isNumber(cell) && !NOT_A_NAME.matcher(cell).matches();
	}

	/** Returns the one column with the title, else the one with its synonym, else -1. */
	private static int column(List<String> header, String title, String synonym) {
		List<String> titles = header.stream().map((cell) -> Loads.name(cell.replaceAll("[(%)]", ""))).toList();
		String found = titles.contains(title) ? title : synonym;
		return (titles.indexOf(found) == titles.lastIndexOf(found)) ? titles.indexOf(found) : -1;
	}

	private static String cell(List<String> row, int column) {
		return (column < row.size()) ? row.get(column) : "";
	}

	private static IntStream filled(List<String> row) {
		return IntStream.range(0, row.size()).filter((column) -> !row.get(column).isEmpty());
	}

	/**
	 * Returns the comma, unless as many lines have another separator as have only commas.
	 */
	private static String separator(String text) {
		List<String> lines = COMMENT_OR_QUOTED.matcher(text).replaceAll("x").lines().toList();
		List<MatchResult> others = lines.stream()
			.flatMap((line) -> SEPARATOR.matcher(line).results().limit(1))
			.toList();
		long commas = lines.stream().filter((line) -> line.contains(",") && !SEPARATOR.matcher(line).find()).count();
		return (others.size() >= Math.max(1, commas)) ? others.get(others.size() - 1).group().replace(" ", "") : ",";
	}

	private static List<List<String>> rows(String text) {
		try (Stream<CsvRecord> records = CsvReader.builder()
			.fieldSeparator(separator(text))
			.commentStrategy(CommentStrategy.SKIP)
			.allowExtraFields(true)
			.allowMissingFields(true)
			.trimWhitespacesAroundQuotes(true)
			.ofCsvRecord(text)
			.stream()) {
			return records.map((row) -> row.getFields().stream().map(Loads::strip).toList())
				.filter((row) -> filled(row).findAny().isPresent() && !row.get(0).matches("#.*|sep=.?"))
				.toList();
		}
		catch (CsvParseException ex) {
			throw new IllegalArgumentException("it is not CSV: " + ex.getMessage(), ex);
		}
	}

}
