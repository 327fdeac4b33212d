import { comparisonSide } from "./side.js";
import { fill } from "./view/dom.js";
import { count } from "./view/format.js";
import { poll, request, requestJson } from "./view/poll.js";
import { mountView } from "./view/view.js";

const controls = document.getElementById("controls");
const showQueues = mountView(document.getElementById("view"));

// Both sides have the same axes, so that they can be compared by eye.
const sides = ["boot", "starter"].map((id) => comparisonSide(document.getElementById(id),
	(chart) => Math.max(...sides.map((side) => side.charts[chart].peak()))));

/** Times an ordinary request, and then reads the figures. */
async function read() {
	const start = performance.now();
	await (await request("photos/1/icon")).arrayBuffer();
	const requestMillis = performance.now() - start;
	const [view, comparison] = await Promise.all([requestJson("actuator/backpressure/data"), requestJson("comparison")]);
	return { ...view, comparison, requestMillis };
}

for (const side of sides) {
	side.onStop(() => request(side.url, "DELETE"));
	side.onFlood(async () => {
		if (!controls.reportValidity()) {
			return false;
		}
		await request(sides.find((other) => other !== side).url, "DELETE");
		// Under overflow: block, the answer comes only when the last job has found room.
		await request(`${side.url}?count=${controls.count.valueAsNumber}`, "POST", null);
		return true;
	});
}
controls.addEventListener("submit", (event) => event.preventDefault());

poll(document.getElementById("connection"), read, (reading) => {
	if (reading) {
		fill(document.getElementById("threads"), count(reading.comparison.bootThreads));
		fill(document.getElementById("capacity"), count(reading.comparison.capacity));
	}
	sides.forEach((side) => side.show(reading));
	showQueues(reading);
});
