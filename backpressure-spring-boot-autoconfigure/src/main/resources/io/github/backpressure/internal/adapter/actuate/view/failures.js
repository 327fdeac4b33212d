import { say } from "./dom.js";
import { count, durationValue, heaviest, percent, plural, shortName } from "./format.js";
import { advice, setting } from "./settings.js";

const MAX_METHODS_SHOWN = 3;
const MAX_TYPES_SHOWN = 4;

/** Counts the tasks that threw or ran out of time. */
export const failures = (outcomes) => (outcomes.failed ?? 0) + (outcomes["timed-out"] ?? 0);

const failingShare = ({ recent, recentFailures }) => recentFailures / recent;

/** Names a method of which at least half of the latest tasks have failed, with that share. */
export function failingMethod({ runsByKind }) {
	const [method, runs] = heaviest(runsByKind, failingShare) ?? [];
	return runs && failingShare(runs) >= 0.5 ? `${percent(failingShare(runs))} of ${shortName(method)}` : null;
}

/** Says which methods have failed, how often of late, and with what. */
export function whatFailed(queue) {
	const methods = Object.entries(queue.runsByKind).filter(([, runs]) => runs.lastFailure)
		.sort(([, a], [, b]) => failingShare(b) - failingShare(a));
	const parts = methods.slice(0, MAX_METHODS_SHOWN).flatMap(([method, runs]) => [
		say(`${shortName(method)}: ${count(runs.recentFailures)} of the last ${plural(runs.recent, "task")} failed (${percent(failingShare(runs))}). `
			+ `The last failure was ${shortName(runs.lastFailure)}.`),
		advice(`Since the start: ${types(runs.failures)}.`),
	]);
	if (methods.length > MAX_METHODS_SHOWN) {
		parts.push(say(`And ${plural(methods.length - MAX_METHODS_SHOWN, "more method")}.`));
	}
	if (queue.outcomes["timed-out"] > 0 && queue.settings.timeoutMillis) {
		parts.push(say(`Interrupted for running too long: ${plural(queue.outcomes["timed-out"], "task")}.`),
			advice("If such tasks need more time, try ", setting(queue, "timeout", durationValue(2 * queue.settings.timeoutMillis)), "."));
	}
	return parts.length ? parts : [say("Nothing since the start.")];
}

function types(counts) {
	const sorted = Object.entries(counts).sort(([, a], [, b]) => b - a);
	const rest = sorted.slice(MAX_TYPES_SHOWN).reduce((sum, [, times]) => sum + times, 0);
	return sorted.slice(0, MAX_TYPES_SHOWN).map(([type, times]) => `${count(times)} ${shortName(type)}`).join(", ")
		+ (rest ? `, and ${count(rest)} of other types` : "");
}
