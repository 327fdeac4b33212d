import { refusedOrDiscarded, runningTasks } from "./answers.js";
import { COLOURS, liveChart } from "./chart.js";
import { element } from "./dom.js";
import { failures } from "./failures.js";
import { compact, percent, resourceName } from "./format.js";
import { mainCause, pausedTasks } from "./holds.js";

/** What each line of the rate chart counts. */
const TOTALS = [
	({ outcomes }) => outcomes.completed,
	({ outcomes }) => failures(outcomes),
	({ outcomes }) => refusedOrDiscarded(outcomes),
];

/** The charts of one queue: its work, and the load of each resource that has a threshold. */
export function queueCharts() {
	const waiting = liveChart("Waiting", [
		{ label: "waiting", colour: COLOURS.blue },
		{ label: "capacity", colour: COLOURS.grey, limit: true },
	]);
	const running = liveChart("Running", [
		{ label: "running", colour: COLOURS.blue },
		{ label: "paused", colour: COLOURS.purple },
		{ label: "at most", colour: COLOURS.grey, limit: true },
	]);
	const rates = liveChart("Tasks a second", [
		{ label: "completed", colour: COLOURS.green },
		{ label: "failed", colour: COLOURS.red },
		{ label: "not run", colour: COLOURS.orange },
	], { format: (rate) => compact(Math.round(10 * rate) / 10) });
	const loads = new Map();
	const node = element("div", "charts", waiting.node, running.node, rates.node);
	let before;

	function add(reading, queue) {
		if (!queue) {
			[waiting, running, rates, ...loads.values()].forEach((chart) => chart.add(null));
			return;
		}
		waiting.add(reading, [queue.queued, queue.capacity]);
		running.add(reading, [runningTasks(queue), pausedTasks(queue), queue.settings.maxConcurrency]);
		rates.add(reading, reading.continues && before
			? TOTALS.map((total) => (total(queue) - total(before.queue)) / (reading.seconds - before.seconds)) : []);
		before = { queue, seconds: reading.seconds };
		addLoads(reading, queue);
	}

	function addLoads(reading, queue) {
		const thresholds = queue.admission ? queue.settings.thresholds : {};
		// The gate knows no connection pool until a task has used one.
		const shown = (resource) => resource !== "connections" || resource in queue.admission.measured;
		for (const resource of Object.keys(thresholds).filter((resource) => shown(resource) && !loads.has(resource))) {
			loads.set(resource, loadChart(resource));
			node.append(loads.get(resource).node);
		}
		loads.forEach((chart, resource) => chart.add(reading,
			resource in thresholds ? [queue.admission.measured[resource], expectedLoad(queue, resource), thresholds[resource]] : []));
	}

	return { node, add };
}

/** The load that the gate goes by. For the resource that holds work, that includes the task that waits to start. */
function expectedLoad(queue, resource) {
	const cause = mainCause(queue);
	return cause?.resource === resource && cause.measured != null ? cause.load : queue.admission.predicted[resource];
}

function loadChart(resource) {
	return liveChart(`Load: ${resourceName(resource)}`, [
		{ label: "measured", colour: COLOURS.blue },
		{ label: "expected", colour: COLOURS.orange },
		{ label: "threshold", colour: COLOURS.grey, limit: true },
	], { format: percent, tick: percent, top: () => 1 });
}
