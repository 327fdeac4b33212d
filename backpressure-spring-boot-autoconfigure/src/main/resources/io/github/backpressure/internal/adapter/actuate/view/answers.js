import { say } from "./dom.js";
import { failingMethod, failures } from "./failures.js";
import { count, duration, durationValue, plural, shortName } from "./format.js";
import { mainCause, pausedTasks } from "./holds.js";
import { advice, setting } from "./settings.js";

const MAX_STUCK_SHOWN = 3;

/** Counts the submissions that were turned away, or given up before they had run. */
export const refusedOrDiscarded = (outcomes) => ["rejected", "dropped", "expired", "aborted"].reduce((sum, name) => sum + (outcomes[name] ?? 0), 0);

/** Counts the started tasks that are not paused. The two figures are read a moment apart. */
export const runningTasks = (queue) => Math.max(0, queue.running - pausedTasks(queue));

/** Returns the tone and the text of a queue's badge. */
export function verdict(queue) {
	const cause = mainCause(queue);
	const failing = failingMethod(queue);
	if (queue.state !== "running" && queue.stuck === 0) {
		return ["busy", { paused: "Paused", draining: "Shutting down", closed: "Closed" }[queue.state]];
	}
	if (failing) {
		return ["bad", `Failing: ${failing}`];
	}
	// Tasks that are blocked for long also count as stuck, but the other queue is the one to look at.
	if (cause?.rule === "full-queue") {
		return ["busy", `Blocked by ${cause.resource}`];
	}
	if (queue.stuck > 0) {
		return ["bad", "Stuck"];
	}
	if (queue.health.status !== "UP") {
		return ["busy", `Under pressure: ${queue.health.reason}`];
	}
	return cause?.rule === "paused" ? ["busy", "Tasks are paused"] : ["good", "Healthy"];
}

/** Says how much work a queue has, and has had. */
export function summary(queue) {
	const { queued, capacity, oldestAgeMillis, outcomes, blockedNow } = queue;
	const paused = pausedTasks(queue) > 0 ? `, ${count(pausedTasks(queue))} paused at checkpoints` : "";
	const oldest = queued > 0 ? ` The oldest has waited ${duration(oldestAgeMillis)}.` : "";
	const blocked = blockedNow > 0 ? ` ${plural(blockedNow, "caller")} blocked.` : "";
	return `${count(runningTasks(queue))} running${paused} and ${count(queued)} waiting, of a capacity of ${count(capacity)}.${oldest}${blocked} `
		+ `${count(outcomes.completed)} completed and ${count(failures(outcomes))} failed since the start.`;
}

/** Says which tasks run for too long, are paused or are blocked, and which callers are blocked. */
export function whatIsStuck(queue) {
	const { stuck, oldestRunning, settings } = queue;
	const age = ({ kind, ageMillis }) => `${shortName(kind)} has run for ${duration(ageMillis)}.`;
	const blockedOn = Object.entries(queue.blockedOn);
	const parts = blockedOn.map(([name, tasks]) => say(`Blocked until ${name} has room: ${plural(tasks, "task")}.`));
	if (stuck > 0) {
		parts.push(say(`Running far longer than usual: ${plural(stuck, "task")}.`),
			...oldestRunning.filter((task) => task.stuck).slice(0, MAX_STUCK_SHOWN).map((task) => say(age(task))));
	}
	if (stuck > 0 && !blockedOn.length) {
		parts.push(advice("A thread dump shows where. ", ...(settings.timeoutMillis ? [] : ["To interrupt such tasks, try ", setting(queue, "timeout", "5m"), "."])));
	}
	if (pausedTasks(queue) > 0) {
		parts.push(say(`Paused until there is a core, heap or a connection: ${plural(pausedTasks(queue), "task")}.`));
	}
	if (queue.queuedCallers > 0) {
		parts.push(say(`Waiting for their turn, each on its own thread: ${plural(queue.queuedCallers, "caller")} of @Queued methods.`));
	}
	if (queue.blockedNow > 0) {
		const sources = [...queue.others.values()].filter((other) => Object.hasOwn(other.blockedOn, queue.name))
			.map((other) => ` Tasks of ${other.name} among them: ${count(other.blockedOn[queue.name])}.`);
		parts.push(say(`Blocked until the queue has room: ${plural(queue.blockedNow, "caller")}.${sources.join("")}`),
			advice("To absorb a burst, try ", doubleCapacity(queue), "."));
	}
	return parts.length ? parts : [say(oldestRunning.length ? `Nothing. The oldest task of ${age(oldestRunning[0])}` : "Nothing.")];
}

const doubleCapacity = (queue) => setting(queue, "capacity", 2 * queue.capacity);

const doubleTime = (queue, key, millis) => (millis ? ["Try ", setting(queue, key, durationValue(2 * millis)), ". "] : []);

/** For each reason of a refusal: what happened, and what would change it. */
const REFUSALS = new Map(Object.entries({
	"full": ["refused, as the queue was full",
		(queue) => ["For bursts, try ", doubleCapacity(queue), ". To make callers wait, set ", setting(queue, "overflow", "block"), "."]],
	"timed-out": ["refused, as no room came while the caller waited", (queue) => doubleTime(queue, "block-timeout", queue.settings.blockTimeoutMillis)],
	"interrupted": ["refused, as the caller was interrupted while it waited"],
	"closed": ["refused, as the queue was shutting down"],
	"dropped": ["discarded to make room", (queue) => ["For bursts, try ", doubleCapacity(queue), "."]],
	"expired": ["discarded, as the deadline could not be met", (queue) => [...doubleTime(queue, "deadline", queue.settings.deadlineMillis), "Another instance would shorten the wait."]],
	"over-share": ["refused, as their key had more than its share of the queue", (queue) => ["Slow that key's producer, or try ", doubleCapacity(queue), "."]],
	"aborted": ["given up at shutdown", (queue) => doubleTime(queue, "shutdown.timeout", queue.settings.shutdownTimeoutMillis)],
	"heap-full": ["refused, as waiting work was filling the heap", () => ["Pass ids in place of large arguments, or add heap."]],
	"no-thread": ["refused, as no thread could be started",
		(queue) => ["Raise the system's limit on threads, or try ", setting(queue, "max-concurrency", Math.ceil(queue.settings.maxConcurrency / 2)), "."]],
}));

/** Says what was refused or discarded since the start, and why. */
export function whatWasRefused(queue) {
	const parts = Object.entries(queue.refusals).filter(([, times]) => times > 0).flatMap(([reason, times]) => {
		const [what, remedy] = REFUSALS.get(reason) ?? [`refused (${reason})`];
		return [say(`${count(times)} ${what}.`), ...(remedy ? [advice(...remedy(queue))] : [])];
	});
	return parts.length ? parts : [say("Nothing since the start.")];
}
