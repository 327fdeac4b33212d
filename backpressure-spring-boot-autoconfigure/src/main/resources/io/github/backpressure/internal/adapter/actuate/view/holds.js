import { ruleOf } from "./causes.js";
import { say } from "./dom.js";
import { percent, plural, shortName } from "./format.js";
import { advice, code, setting } from "./settings.js";

export const pausedTasks = (queue) => queue.admission?.paused ?? 0;

/** Returns the main cause of the last seconds, while work is waiting or a queue that only observes would hold it. */
export function mainCause(queue) {
	const waits = queue.queued > 0 || pausedTasks(queue) > 0 || queue.heldBy || Object.keys(queue.blockedOn).length > 0;
	return waits ? queue.causes[0] : undefined;
}

/** Says what keeps work waiting, which method is behind that, and what to try. */
export function whatHolds(queue) {
	if (queue.state === "paused") {
		return [say("The application has paused this queue. It accepts work and starts none."), advice(code("ManagedQueue.resume()"), " starts it again.")];
	}
	const cause = mainCause(queue);
	if (!cause) {
		return [say(withoutCause(queue)), ...shares(queue)];
	}
	const rule = ruleOf(cause);
	if (queue.settings.observeOnly && isOfTheGate(cause, queue)) {
		return [say(`Nothing, as the queue only observes. It would hold work: ${rule.why(cause, queue)}`), ...shares(queue),
			advice("To let it, set ", setting(queue, "observe-only", false), ".")];
	}
	const hung = cause.resource === "concurrency" && 2 * queue.stuck > queue.running;
	const remedy = hung ? ["Most running tasks are stuck, and more would only join them. Free those first."] : rule.remedy(cause, queue);
	return [say(rule.why(cause, queue)), ...shares(queue), ...mainMethod(cause, queue), advice(...remedy)];
}

/** A queue that only observes still keeps to its rates and to its limits on tasks at once. */
function isOfTheGate({ rule, resource }, { settings }) {
	return rule !== "full-queue" && rule !== "max-concurrency" && (resource === "concurrency" || Object.hasOwn(settings.thresholds, resource));
}

function withoutCause(queue) {
	if (queue.queued === 0 && pausedTasks(queue) === 0) {
		return "Nothing. No work is waiting.";
	}
	return queue.channel ? "No limit holds it. An item can wait for an earlier one with its key, or for its retry." : "Nothing so far.";
}

function shares({ causes }) {
	const parts = causes.map((cause) => `${percent(cause.share)} ${ruleOf(cause).label(cause)}`);
	return parts.length ? [say(`Causes of waiting in the last 10\u00a0s: ${parts.join(", ")}.`)] : [];
}

/** A queue's only method is behind any cause. */
function mainMethod(cause, queue) {
	const methods = Object.keys({ ...queue.outcomesByKind, ...queue.runningByKind });
	const method = (methods.length === 1) ? methods[0] : ruleOf(cause).method(cause, queue);
	const started = queue.runningByKind[method];
	return started ? [say(`The main method is ${shortName(method)}, with ${plural(started, "task")} started.`)] : [];
}
