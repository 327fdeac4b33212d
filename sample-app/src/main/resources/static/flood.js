import { element, fill } from "./view/dom.js";
import { count, duration, percent, plural } from "./view/format.js";

/** Says how the latest flood is going, or how it ended. */
export function progressText({ number, accepted, unfinished, refused, completed, failed, discarded, cancelled, millis }) {
	if (number === 0) {
		return "Not flooded yet.";
	}
	const jobs = unfinished + refused + completed + failed + discarded + cancelled;
	const unsubmitted = jobs - accepted - refused;
	const ends = [`${count(completed)} completed`, failed && `${count(failed)} failed`,
		discarded && `${count(discarded)} discarded by the queue`, cancelled && `${count(cancelled)} cancelled`];
	return `Of ${plural(jobs, "job")}, ${count(accepted)} accepted and ${count(refused)} refused${unsubmitted ? `, with ${count(unsubmitted)} not submitted` : ""}. `
		+ `${unfinished ? "So far" : "Ended"}: ${ends.filter(Boolean).join(", ")} in ${duration(millis)}.`;
}

/** The figures of an executor's latest flood. They stay when it ends, and over a reload, to be compared with the other's. */
export function floodFigures(executorName) {
	const node = element("div", "figures");
	const storageKey = `backpressure-sample-${executorName}`;
	let samples = JSON.parse(localStorage.getItem(storageKey));

	function show(floodId, reading, { running, flood }, measuring) {
		if (samples?.floodId !== floodId) {
			samples = { floodId, running: [], heap: [], requestMillis: [] };
		}
		if (measuring) {
			samples.running.push(running);
			samples.heap.push(reading.report.resources.heap);
			samples.requestMillis.push(reading.requestMillis);
			localStorage.setItem(storageKey, JSON.stringify(samples));
		}
		const figure = (label, values, format) => element("div", "", element("b", "", values.length ? format(values) : "–"), label);
		fill(node,
			figure("median request", samples.requestMillis, (values) => duration(median(values))),
			figure("highest heap load", samples.heap, (values) => percent(Math.max(...values))),
			figure("usual jobs at once", samples.running, (values) => count(median(values))),
			figure("jobs a second", flood.completed ? [1000 * flood.completed / flood.millis] : [], ([rate]) => rate.toFixed(1)));
	}

	return { node, show };
}

const median = (values) => [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];
