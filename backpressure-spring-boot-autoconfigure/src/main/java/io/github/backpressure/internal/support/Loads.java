package io.github.backpressure.internal.support;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/** Reads loads and resource names as people write them. */
public final class Loads {

	/** The most resources that one monitor may report: each becomes a meter. */
	public static final int MAX_RESOURCES = 100;

	private static final int MAX_QUOTED_LENGTH = 60;

	/** A load may pass 1, but a larger bare number is more likely a percentage. */
	private static final double MAX_BARE_LOAD = 2;

	private static final Pattern LOAD = Pattern
		.compile("\\+?(\\d{1,30}(?:[.,]\\d{1,60})?|[.,]\\d{1,60})([eE][-+]?\\d{1,2})?\\h*(%?)");

	private static final Pattern THOUSANDS = Pattern.compile("[1-9]\\d{0,2},\\d{3}");

	/** What a terminal would obey, or XML forbids. */
	private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}\\uFFFE\\uFFFF]");

	private Loads() {
	}

	/**
	 * Parses a load written as a fraction ({@code 0.39}) or a percentage ({@code 39%}). A
	 * load above 2 has to be a percentage, since a bare {@code 39} could mean either.
	 * @throws IllegalArgumentException with the cause, if the text is no such load
	 */
	public static double parse(String text) {
		Matcher matcher = LOAD.matcher(strip(text));
		if (!matcher.matches()) {
			throw new IllegalArgumentException(
					quote(text) + " is not a load: write a number from 0 up, such as 0.39 or 39%");
		}
		if (THOUSANDS.matcher(matcher.group(1)).matches()) {
			throw new IllegalArgumentException(quote(text) + " is ambiguous: write it with a decimal point");
		}
		BigDecimal number = new BigDecimal(matcher.group(1).replace(',', '.') + Objects.toString(matcher.group(2), ""));
		if (!matcher.group(3).isEmpty()) {
			return number.movePointLeft(2).doubleValue();
		}
		if (number.doubleValue() > MAX_BARE_LOAD) {
			throw new IllegalArgumentException(
					"%s is ambiguous, as 1 means full: write %s%% or, if you mean that many times full, %s%%"
						.formatted(quote(text), number.toPlainString(), number.movePointRight(2).toPlainString()));
		}
		return number.doubleValue();
	}

	/** Returns the form of a resource's name that readings and thresholds use. */
	public static String name(String resource) {
		return strip(resource).toLowerCase(Locale.ROOT);
	}

	/**
	 * Returns whether text has the form of a number or a percentage, be it a valid load
	 * or not.
	 */
	public static boolean isNumber(String text) {
		String number = strip(text);
		return LOAD.matcher(number.startsWith("-") ? number.substring(1) : number).matches()
				|| number.equalsIgnoreCase("NaN");
	}

	/** Strips white space, and the no-break spaces that come with pasted text. */
	public static String strip(String text) {
		return text.replace('\u00a0', ' ').strip();
	}

	/**
	 * Copies what a monitor returned, with names in lower case and {@code NaN} for every
	 * kind of unavailable. Of two spellings of a name, the higher load counts.
	 */
	public static Map<String, Double> normalize(@Nullable Map<String, Double> loads) {
		if (loads == null) {
			throw new IllegalStateException("loads() returned null");
		}
		Map<String, Double> normal = new LinkedHashMap<>();
		loads.forEach((resource, load) -> normal.merge(name(resource),
				(load != null && load >= 0 && Double.isFinite(load)) ? load : Double.NaN, Loads::higher));
		return normal;
	}

	/** Returns the higher of two loads, or the one that is available. */
	public static double higher(double first, double second) {
		return (Double.isNaN(first) || second > first) ? second : first;
	}

	/** Quotes outside text for a message, short and on one line. */
	public static String quote(String text) {
		return "'" + oneLine((text.length() > MAX_QUOTED_LENGTH) ? text.substring(0, MAX_QUOTED_LENGTH) + "..." : text)
				+ "'";
	}

	public static String oneLine(String text) {
		return UNPRINTABLE.matcher(text).replaceAll("?");
	}

}
