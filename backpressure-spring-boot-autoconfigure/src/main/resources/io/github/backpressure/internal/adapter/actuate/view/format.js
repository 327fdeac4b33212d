const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (value) => Math.round(value).toLocaleString("en");
export const compact = (value) => COMPACT.format(value);
export const percent = (share) => `${count(100 * share)}%`;
export const plural = (value, noun) => `${count(value)} ${noun}${Math.round(value) === 1 ? "" : "s"}`;

export const bytes = (value) => inUnits(value, [["GB", 2 ** 30], ["MB", 2 ** 20], ["KB", 2 ** 10], ["B", 1]]);

/** From a minute on, a duration has two whole units: 1 min 31 s. */
export function duration(millis) {
	const seconds = Math.round(millis / 1000);
	if (seconds < 60) {
		return inUnits(millis, [["s", 1000], ["ms", 1]]);
	}
	const [value, large, small] = seconds < 3600 ? [seconds, "min", "s"] : [Math.round(seconds / 60), "h", "min"];
	return `${count(Math.floor(value / 60))}\u00a0${large}${value % 60 ? ` ${value % 60}\u00a0${small}` : ""}`;
}

/** Writes a duration as a property's value. */
export const durationValue = (millis) => (millis < 1000 ? `${Math.ceil(millis)}ms` : `${Math.ceil(millis / 1000)}s`);

function inUnits(value, units) {
	const [unit, size] = units.find(([, size]) => value >= size) ?? units.at(-1);
	return `${ROUNDED.format(value / size)}\u00a0${unit}`;
}

export const resourceName = (resource) => (resource === "cpu" ? "CPU" : resource);

/** Leaves out the package, and a lambda's number: com.example.Reports#render becomes Reports#render. */
export const shortName = (name) => name.replace(/^([a-z_][\w]*\.)+(?=[A-Z])/, "").replace(/\$\$Lambda.*/, " (lambda)");

/** Returns the entry of an object for which `weigh` is greatest, if that is above zero. */
export const heaviest = (object, weigh) => Object.entries(object ?? {})
	.filter(([, value]) => weigh(value) > 0).sort(([, a], [, b]) => weigh(b) - weigh(a))[0];
