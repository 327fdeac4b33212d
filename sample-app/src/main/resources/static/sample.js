import { liveChart } from "./chart.js";

const POLL_MILLIS = 500;
const [BLUE, GREEN, ORANGE, RED, PURPLE, GREY] = ["#1c64b4", "#2f9e5b", "#e8871a", "#d1383d", "#8552b8", "#7b8794"];

const element = (id) => document.getElementById(id);
const percent = (share) => (share === undefined ? undefined : Math.round(100 * share));

const eachExecutor = (field) => [
	{ label: "thumbnails", colour: BLUE, read: (now) => now.thumbnails[field] },
	{ label: "notifications", colour: GREEN, read: (now) => now.notifications[field] },
	{ label: "Boot's default", colour: ORANGE, read: (now) => now.defaultExecutor[field] },
];
const loadAndThreshold = (resource, colour) => [
	{ label: resource, colour, read: (now) => percent(now.resources[resource]) },
	{ label: `${resource} threshold`, colour, dashed: true, read: (now) => percent(now.thumbnails.settings.thresholds[resource]) },
];
const outcome = (label, colour) => ({ label, colour, read: (now) => now.thumbnails.outcomes[label] });

const charts = [
	liveChart(element("queued"), [
		...eachExecutor("queued"),
		{ label: "capacity", colour: GREY, dashed: true, read: (now) => now.thumbnails.capacity },
	]),
	liveChart(element("running"), eachExecutor("running")),
	liveChart(element("load"), [...loadAndThreshold("cpu", RED), ...loadAndThreshold("heap", PURPLE)]),
	liveChart(element("outcomes"), [outcome("completed", GREEN), outcome("rejected", RED), outcome("failed", GREY)]),
];

function describe({ heldBy, queued, running }) {
	if (!heldBy) {
		return `Nothing is held: ${running} running, ${queued} queued.`;
	}
	const figure = (value) => (heldBy.resource === "concurrency" ? Math.round(value) : `${percent(value)}%`);
	return `Held by ${heldBy.resource} since ${new Date(heldBy.since).toLocaleTimeString()}: `
		+ `the expected load is ${figure(heldBy.load)} against a threshold of ${figure(heldBy.threshold)}. `
		+ `${running} running, ${queued} queued.`;
}

function showStatus(text, warning) {
	element("status").textContent = text;
	element("status").classList.toggle("warning", warning);
}

async function request(url, method = "GET") {
	const response = await fetch(url, { method });
	const body = await response.json();
	if (!response.ok) {
		throw new Error(body.detail ?? `status ${response.status}`);
	}
	return body;
}

async function poll() {
	try {
		const [{ resources, queues }, defaultExecutor] = await Promise.all([request("actuator/queues"), request("default-executor")]);
		charts.forEach((add) => add({ ...queues, resources, defaultExecutor }));
		showStatus(describe(queues.thumbnails), Boolean(queues.thumbnails.heldBy));
	}
	catch (error) {
		showStatus(`The sample does not answer: ${error.message}`, true);
	}
	setTimeout(poll, POLL_MILLIS);
}

element("flood").addEventListener("submit", async (event) => {
	event.preventDefault();
	try {
		const { accepted, refused } = await request(`${event.submitter.formAction}?count=${event.target.count.valueAsNumber}`, "POST");
		element("answer").textContent = `${accepted} accepted, ${refused} refused`;
	}
	catch (error) {
		element("answer").textContent = error.message;
	}
});

poll();
