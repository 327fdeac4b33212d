import { refusedOrDiscarded } from "./answers.js";
import { element } from "./dom.js";
import { failures } from "./failures.js";
import { bytes, count, duration, percent, shortName } from "./format.js";

const MAX_METHODS = 20;

/** Each column has a label, a function that reads a method's figure, and a definition where one is needed. */
const COLUMNS = [
	["Completed", ({ outcomes }) => count(outcomes.completed ?? 0)],
	["Failed", ({ outcomes }) => count(failures(outcomes)), "threw or timed out"],
	["Not run", ({ outcomes }) => count(refusedOrDiscarded(outcomes)), "refused or discarded"],
	["Started", ({ started }) => count(started), "running or paused now"],
	["Run time", ({ runs }) => runs?.meanMillis && duration(runs.meanMillis), "the mean of its latest completed tasks, from start to end"],
];

/** Only a resource-constraining queue measures these. */
const COST_COLUMNS = [
	["Limit", ({ cost }) => cost && count(cost.window), "the most that may be started at once, if CPU and heap allow"],
	["Use of a core", ({ cost }) => cost?.samples && percent(cost.cpuShare)],
	["Usual heap", ({ cost }) => cost?.samples && bytes(cost.heapBytes), "the running mean of what one task holds"],
	["Largest heap", ({ cost }) => cost?.samples && bytes(cost.peakBytes), "the most that one task has held in the last hours, which errs high"],
];

/** Shows how each method's tasks ended and what they cost. Those that took most time come first. */
export function methodTable(queue) {
	const [costs, ends, runs, started] = [queue.admission?.kinds ?? {}, queue.outcomesByKind, queue.runsByKind, queue.runningByKind]
		.map((byKind) => new Map(Object.entries(byKind)));
	const weight = (method) => (method.outcomes.completed ?? 0) * (method.runs?.meanMillis ?? 0);
	const methods = [...new Set([...costs.keys(), ...ends.keys(), ...started.keys()])]
		.map((name) => ({ name, cost: costs.get(name), outcomes: ends.get(name) ?? {}, runs: runs.get(name), started: started.get(name) ?? 0 }))
		.sort((a, b) => weight(b) - weight(a));
	if (!methods.length) {
		return [];
	}
	const columns = [...COLUMNS, ...(queue.admission ? COST_COLUMNS : [])];
	const head = element("tr", "", ...["Method", ...columns.map(([label]) => label)].map((label) => element("th", "", label)));
	const rows = methods.slice(0, MAX_METHODS).map((method) => element("tr", "",
		Object.assign(element("th", "", shortName(method.name)), { title: method.name }),
		...columns.map(([label, read]) => cell(label, read(method) || "–"))));
	return [
		element("h3", "", "What does each method cost?"),
		element("table", "", element("thead", "", head), element("tbody", "", ...rows)),
		element("p", "muted", methods.length > MAX_METHODS ? `And ${count(methods.length - MAX_METHODS)} more.` : ""),
		element("p", "legend", ...columns.filter(([, , meaning]) => meaning)
			.map(([label, , meaning]) => element("span", "", element("b", "", `${label}: `), `${meaning}.`))),
	];
}

/** A narrow window has no header row, and shows the label in the cell. */
function cell(label, text) {
	const node = element("td", "", text);
	node.dataset.label = label;
	return node;
}
