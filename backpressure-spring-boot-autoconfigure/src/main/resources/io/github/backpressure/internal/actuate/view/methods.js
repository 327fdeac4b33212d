import { failures } from "./answers.js";
import { element } from "./dom.js";
import { bytes, count, duration, percent, shortMethod } from "./format.js";

const MAX_METHODS = 20;

const OUTCOME_COLUMNS = [
	["Completed", ({ outcomes }) => outcomes && count(outcomes.completed ?? 0)],
	["Failed", ({ outcomes }) => outcomes && count(failures(outcomes))],
];

/** Only a resource-constraining queue measures these. */
const COST_COLUMNS = [
	["Running", ({ cost }) => cost && `${count(cost.running)} of ${count(cost.window)}`],
	["Run time", ({ cost }) => cost?.samples && duration(cost.runTimeMillis)],
	["Use of a core", ({ cost }) => cost?.samples && percent(cost.cpuShare)],
	["Usual heap", ({ cost }) => cost?.samples && bytes(cost.heapBytes)],
	["Largest heap", ({ cost }) => cost?.samples && bytes(cost.peakBytes)],
];

/** Shows how each method's tasks ended and what they cost. Those that took most time, or ran most often, come first. */
export function methodTable(queue) {
	const costs = new Map(Object.entries(queue.admission?.kinds ?? {}));
	const ends = new Map(Object.entries(queue.outcomesByKind));
	const weight = ({ cost, outcomes }) => (cost ? cost.samples * cost.runTimeMillis : (outcomes.completed ?? 0) + failures(outcomes));
	const methods = [...new Set([...costs.keys(), ...ends.keys()])]
		.map((name) => ({ name, cost: costs.get(name), outcomes: ends.get(name) }))
		.sort((a, b) => weight(b) - weight(a));
	if (!methods.length) {
		return [];
	}
	const columns = [...OUTCOME_COLUMNS, ...(queue.admission ? COST_COLUMNS : [])];
	const head = element("tr", "", ...["Method", ...columns.map(([label]) => label)].map((label) => element("th", "", label)));
	const rows = methods.slice(0, MAX_METHODS).map((method) => element("tr", "",
		Object.assign(element("th", "", shortMethod(method.name)), { title: method.name }),
		...columns.map(([label, read]) => cell(label, read(method) || "–"))));
	return [
		element("h3", "", queue.admission ? "What does each method cost?" : "How does each method end?"),
		element("table", "", element("thead", "", head), element("tbody", "", ...rows)),
		element("p", "muted", methods.length > MAX_METHODS ? `And ${count(methods.length - MAX_METHODS)} more.` : ""),
	];
}

/** A narrow window has no header row, and shows the label in the cell. */
function cell(label, text) {
	const node = element("td", "", text);
	node.dataset.label = label;
	return node;
}
