package io.github.backpressure;

/** Thrown for a setting that cannot work. */
public final class InvalidSettingException extends IllegalArgumentException {

	private static final long serialVersionUID = 1L;

	private final String setting;

	private final String problem;

	/**
	 * Creates an exception.
	 * @param setting the setting as it is written in YAML, such as
	 * {@code thresholds.heap}
	 * @param problem what is wrong and what would work, such as "must be 1 or more, but
	 * is 0"
	 */
	public InvalidSettingException(String setting, String problem) {
		super("'" + setting + "' " + problem);
		this.setting = setting;
		this.problem = problem;
	}

	/** Returns the setting as it is written in YAML. */
	public String getSetting() {
		return this.setting;
	}

	/** Returns what is wrong with it. */
	public String getProblem() {
		return this.problem;
	}

}
