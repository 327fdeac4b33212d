import { floodFigures, progressText } from "./flood.js";
import { COLOURS, liveChart } from "./view/chart.js";
import { element, fill, showBadge } from "./view/dom.js";
import { count, duration } from "./view/format.js";

const PROBLEM_MILLIS = 8000;

const isBusy = (executor) => executor.queued + executor.running + executor.paused > 0;

const stateText = ({ running, paused, queued }) => `${count(running)} running, ${paused ? `${count(paused)} paused, ` : ""}${count(queued)} waiting`;

/** One executor's half of the comparison. `peakOfBoth` gives the highest value of a chart on either side. */
export function comparisonSide(section, peakOfBoth) {
	const part = (selector) => section.querySelector(selector);
	const figures = floodFigures(section.id);
	const charts = {
		waiting: liveChart("Jobs waiting", [{ label: "waiting", colour: COLOURS.blue }], { top: () => Math.max(4, peakOfBoth("waiting")) }),
		latency: liveChart("Time of an ordinary request", [
			{ label: "during this flood", colour: COLOURS.orange },
			{ label: "at rest", colour: COLOURS.grey },
		], { format: duration, tick: (millis) => (millis ? duration(millis) : "0"), top: () => Math.max(10, peakOfBoth("latency")) }),
	};
	section.append(figures.node, element("div", "charts", charts.waiting.node, charts.latency.node));
	let problemTimer;
	let shownFlood;

	/** The flood that was on show when the button was pressed. Until another is, the button stays off. */
	let pressedAt = null;

	function show(reading) {
		if (!reading) {
			showBadge(part(".badge"), "", "Unknown");
			Object.values(charts).forEach((chart) => chart.add(null));
			return;
		}
		const executor = reading.comparison[section.id];
		const busy = isBusy(executor);
		// A request that ran beside the other executor's jobs says nothing about this one.
		const alone = ![reading.comparison.boot, reading.comparison.starter].some((other) => other !== executor && isBusy(other));
		showBadge(part(".badge"), busy ? "busy" : "", busy ? stateText(executor) : "Idle");
		fill(part(".progress"), progressText(executor.flood));
		shownFlood = `${reading.instance} ${executor.flood.number}`;
		part(".flood").disabled = executor.flood.unfinished > 0 || pressedAt === shownFlood;
		part(".stop").disabled = executor.flood.unfinished === 0;
		figures.show(shownFlood, reading, executor, busy && alone);
		charts.waiting.add(reading, [executor.queued]);
		charts.latency.add(reading, !alone ? [] : busy ? [reading.requestMillis, null] : [null, reading.requestMillis]);
	}

	/** Runs the action when a button is pressed, and for a while shows why it failed, if it does. */
	function onPress(button, action) {
		part(button).addEventListener("click", () => {
			clearTimeout(problemTimer);
			fill(part(".problem"));
			action().catch((error) => {
				fill(part(".problem"), error.message);
				problemTimer = setTimeout(() => fill(part(".problem")), PROBLEM_MILLIS);
			});
		});
	}

	/** The action answers whether it has begun a flood. */
	function onFlood(action) {
		onPress(".flood", async () => {
			pressedAt = shownFlood;
			part(".flood").disabled = true;
			let begun = false;
			try {
				begun = await action();
			}
			finally {
				pressedAt = begun ? pressedAt : null;
			}
		});
	}

	return { url: section.dataset.url, charts, show, onFlood, onStop: (action) => onPress(".stop", action) };
}
