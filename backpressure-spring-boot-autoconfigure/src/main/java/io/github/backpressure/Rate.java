package io.github.backpressure;

import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The most tasks that a queue starts in any second, minute or hour.
 *
 * @param starts how many tasks may start
 * @param unit the period: seconds, minutes or hours
 */
public record Rate(int starts, ChronoUnit unit) {

	private static final Pattern FORM = Pattern.compile("\\s*(\\d{1,9})\\s*/\\s*([smh])\\s*", Pattern.CASE_INSENSITIVE);

	private static final List<ChronoUnit> UNITS = List.of(ChronoUnit.SECONDS, ChronoUnit.MINUTES, ChronoUnit.HOURS);

	/** The letter of each unit. */
	private static final String LETTERS = "smh";

	public Rate {
		if (starts < 1 || !UNITS.contains(unit)) {
			throw invalid(starts + "/" + letter(unit));
		}
	}

	/**
	 * Reads a rate such as {@code 50/s}, {@code 100/m} or {@code 5000/h}.
	 * @throws InvalidSettingException if the text has another form
	 */
	public static Rate parse(String text) {
		Matcher matcher = FORM.matcher(text);
		if (!matcher.matches()) {
			throw invalid(text);
		}
		return new Rate(Integer.parseInt(matcher.group(1)),
				UNITS.get(LETTERS.indexOf(matcher.group(2).toLowerCase(Locale.ROOT))));
	}

	private static InvalidSettingException invalid(String text) {
		return new InvalidSettingException("rate",
				"must be a whole number of starts, 1 or more, for each second, minute "
						+ "or hour, as in 50/s, 100/m or 5000/h, but is '" + text + "'");
	}

	private static String letter(ChronoUnit unit) {
		return UNITS.contains(unit) ? String.valueOf(LETTERS.charAt(UNITS.indexOf(unit))) : unit.toString();
	}

	@Override
	public String toString() {
		return this.starts + "/" + letter(this.unit);
	}

}
