import { say } from "./dom.js";
import { count, percent, plural } from "./format.js";
import { advice } from "./settings.js";

export const resourceName = (resource) => (resource === "cpu" ? "CPU" : resource);

/** The load that the gate goes by. While it holds work, that includes the task that waits to start. */
export function expectedLoad(queue, resource) {
	return queue.heldBy?.resource === resource ? queue.heldBy.load : queue.admission.predicted[resource];
}

/** For each rule of the gate: why work waits, and what would let more run. */
const RULES = new Map(Object.entries({
	"cpu": ["The cores are taken: a task that computes counts as a whole one.", "To run more, add cores or raise {threshold}."],
	"woken-first": ["Started tasks are waiting for a core, and go first.", "To run more, add cores."],
	"heap": ["The heap has no room for the next task.", "To run more, add heap or raise {threshold}."],
	"growth": ["Heap is kept free for running tasks that could still grow.",
		"To run more, put their waits in Checkpoints.await, or declare their heap with @TaskLoad."],
	"connections": ["Tasks hold their share of the database connections.", "To run more, enlarge the pool or raise {threshold}."],
	"fair-share": ["Another queue has less of this resource, and goes first.", "No setting of this queue changes that."],
	"window": ["More tasks of this method at once have failed, or have not got more done.", "There is nothing to set: the queue keeps trying for more."],
	"threshold": ["A resource has passed its threshold, and must fall below it again.", "To run more, relieve it or raise {threshold}."],
	"prediction": ["The next task would take a resource past its threshold, counting the tasks that have just started.",
		"To run more, relieve it or raise {threshold}."],
	"chance": ["A resource is near its threshold or past it. The nearer it is, the fewer tasks start, chosen at random.",
		"To run more, raise {threshold}, or choose the predictive {strategy}."],
	"ramp": ["Concurrency grows step by step.", "The predictive {strategy} has no such ramp."],
}));

/** For the rules of an application's own strategy. */
const OTHER_RULE = ["A resource is too busy.", "To run more, relieve it or raise {threshold}."];

/** Says what keeps waiting work from starting. */
export function whatHolds(queue) {
	if (queue.state === "paused") {
		return [say("The application has paused this queue. It accepts work and starts none."), advice(queue, "ManagedQueue.resume() starts it again.")];
	}
	if (queue.heldBy?.rule === "rate") {
		return [say(`Tasks start at the rate of ${queue.settings.rate}.`), advice(queue, "To start more, raise {rate}.")];
	}
	if (queue.heldBy) {
		return explainHold(queue);
	}
	if (queue.queued > 0 && queue.running >= queue.settings.maxConcurrency) {
		return [say(`The limit of ${plural(queue.settings.maxConcurrency, "task")} at once is reached.`), advice(queue, "To run more, raise {max-concurrency}.")];
	}
	if (queue.queued > 0 && queue.channel) {
		return [say("No limit holds it. An item can wait for an earlier one with its key, or for its retry.")];
	}
	return [say(queue.queued > 0 ? "Nothing at this moment." : "Nothing. No work is waiting.")];
}

function explainHold(queue) {
	const { resource, rule, load, threshold } = queue.heldBy;
	const [why, remedy] = RULES.get(rule) ?? OTHER_RULE;
	const measured = queue.admission?.measured[resource];
	const figures = resource === "concurrency" ? `${count(load)} are running, and ${count(threshold)} may.`
		: `Expected ${resourceName(resource)} load is ${percent(load)}${measured == null ? "" : ` (measured: ${percent(measured)})`}, and the threshold is ${percent(threshold)}.`;
	return queue.settings.observeOnly
		? [say(`Nothing, as the queue only observes. It would hold work now. ${why} ${figures}`), advice(queue, "To let it, switch off {observe-only}.")]
		: [say(`${why} ${figures}`), advice(queue, remedy)];
}
