const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (value) => Math.round(value).toLocaleString("en");
export const compact = (value) => COMPACT.format(value);
export const percent = (share) => `${count(100 * share)}%`;
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const duration = (millis) => inUnits(millis, [["h", 3600e3], ["min", 60e3], ["s", 1e3], ["ms", 1]]);
export const bytes = (value) => inUnits(value, [["GB", 2 ** 30], ["MB", 2 ** 20], ["KB", 2 ** 10], ["B", 1]]);

function inUnits(value, units) {
	const [unit, size] = units.find(([, size]) => value >= size) ?? units.at(-1);
	return `${ROUNDED.format(value / size)}\u00a0${unit}`;
}

/** Leaves out the package, and a lambda's number: com.example.Reports#render becomes Reports#render. */
export const shortMethod = (name) => name.replace(/^([a-z_][\w]*\.)+(?=[A-Z])/, "").replace(/\$\$Lambda.*/, " (lambda)");
