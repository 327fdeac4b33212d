import { say } from "./dom.js";
import { count, duration, plural, shortMethod } from "./format.js";
import { advice } from "./settings.js";

const MAX_STUCK_SHOWN = 3;

/** Counts the tasks that threw or ran out of time. */
export const failures = (outcomes) => (outcomes.failed ?? 0) + (outcomes["timed-out"] ?? 0);

/** Returns the tone and the text of a queue's badge. */
export function verdict(queue) {
	if (queue.stuck > 0) {
		return ["bad", "Stuck"];
	}
	if (queue.state !== "running") {
		return ["busy", { paused: "Paused", draining: "Shutting down", closed: "Closed" }[queue.state]];
	}
	return queue.health.status === "UP" ? ["good", "Healthy"] : ["busy", `Under pressure: ${queue.health.reason}`];
}

/** Says how much work a queue has, and has had. */
export function summary({ running, queued, capacity, oldestAgeMillis, outcomes, admission }) {
	const paused = admission?.paused > 0 ? ` (${count(admission.paused)} of them paused)` : "";
	const oldest = queued > 0 ? ` The oldest has waited ${duration(oldestAgeMillis)}.` : "";
	return `${count(running)} running${paused} and ${count(queued)} waiting, of a capacity of ${count(capacity)}.${oldest} `
		+ `${count(outcomes.completed)} completed and ${count(failures(outcomes))} failed since the start.`;
}

/** Says which tasks run for too long or are paused, and which callers are blocked. */
export function whatIsStuck(queue) {
	const { stuck, oldestRunning } = queue;
	const age = ({ kind, ageMillis }) => `${shortMethod(kind)} has run for ${duration(ageMillis)}.`;
	const parts = [];
	if (stuck > 0) {
		parts.push(say(`Running far longer than usual: ${plural(stuck, "task")}.`),
			...oldestRunning.filter((task) => task.stuck).slice(0, MAX_STUCK_SHOWN).map((task) => say(age(task))),
			advice(queue, "A thread dump shows where. To interrupt such tasks, set {timeout}."));
	}
	if (queue.admission?.paused > 0) {
		parts.push(say(`Paused until there is a core, heap or a connection: ${plural(queue.admission.paused, "task")}.`));
	}
	if (queue.blockedNow > 0) {
		parts.push(say(`Blocked until the queue has room: ${plural(queue.blockedNow, "caller")}.`),
			advice(queue, "A caller waits for up to {block-timeout}."));
	}
	if (!parts.length) {
		parts.push(say(oldestRunning.length ? `Nothing. The oldest task of ${age(oldestRunning[0])}` : "Nothing."));
	}
	if (queue.outcomes["timed-out"] > 0) {
		parts.push(say(`Interrupted for running too long, since the start: ${plural(queue.outcomes["timed-out"], "task")}.`),
			advice(queue, "If such tasks need more time, raise {timeout}."));
	}
	return parts;
}

/** For each reason of a refusal: what happened, and what would change it. */
const REFUSALS = new Map(Object.entries({
	"full": ["refused, as the queue was full", "For bursts, raise {capacity}. To make callers wait, set {overflow} to block."],
	"timed-out": ["refused, as no room came while the caller waited", "Raise {block-timeout} or {capacity}."],
	"interrupted": ["refused, as the caller was interrupted while it waited"],
	"closed": ["refused, as the queue was shutting down"],
	"dropped": ["discarded to make room", "Raise {capacity}, or choose another {overflow}."],
	"expired": ["discarded, as the deadline could not be met", "Raise {deadline}, or add instances."],
	"over-share": ["refused, as their key had more than its share of the queue", "Raise {capacity}, or slow that key's producer."],
	"aborted": ["given up at shutdown", "Raise {shutdown.timeout}."],
	"heap-full": ["refused, as waiting work was filling the heap", "Pass ids in place of large arguments, add heap, or lower {capacity}."],
	"no-thread": ["refused, as no thread could be started", "Lower {max-concurrency}, or raise the system's limit on threads."],
}));

/** Says what was refused or discarded since the start, and why. */
export function whatWasRefused(queue) {
	const parts = Object.entries(queue.refusals).filter(([, times]) => times > 0).flatMap(([reason, times]) => {
		const [what, remedy] = REFUSALS.get(reason) ?? [`refused (${reason})`];
		return [say(`${count(times)} ${what}.`), ...(remedy ? [advice(queue, remedy)] : [])];
	});
	return parts.length ? parts : [say("Nothing since the start.")];
}
