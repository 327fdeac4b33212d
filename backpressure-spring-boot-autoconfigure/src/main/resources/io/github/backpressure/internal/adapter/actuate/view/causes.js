import { count, heaviest, percent, plural, resourceName, shortName } from "./format.js";
import { code, propertyElement, setting } from "./settings.js";

/** Advice takes no threshold further than this, which leaves something for the rest of the application. */
const HIGHEST_THRESHOLD = 0.9;

const byCost = (weigh) => (_, queue) => heaviest(queue.admission?.kinds, weigh)?.[0];

const mostRunning = (_, queue) => heaviest(queue.runningByKind, (running) => running)?.[0];

const mostHeld = ({ kind }) => kind;

const megabytes = (value) => Math.ceil(value / 2 ** 20);

/**
 * For each rule: a `label` for lists, `why` work waits, and the `remedy`, as strings and nodes. `method` names
 * the method behind the cause, where that can be told. The functions take the cause and the queue.
 */
const RULES = new Map(Object.entries({
	"full-queue": {
		label: ({ resource }) => `waiting for ${resource}`,
		why: ({ resource, load, threshold }) => `Its tasks are blocked until the queue ${resource} has room for them: ${percent(Math.min(1, load / threshold))} of those running.`,
		remedy: ({ resource }, { others }) => {
			const full = others.get(resource);
			const [cause] = full?.causes ?? [];
			const followed = cause && cause.rule !== "full-queue";
			return [`Running more here gains nothing: speed up ${resource}. `, ...(followed ? ruleOf(cause).remedy(cause, full) : [])];
		},
		method: mostRunning,
	},
	"max-concurrency": {
		label: () => "the limit on tasks at once",
		why: ({ threshold }) => `The limit of ${plural(threshold, "task")} at once is reached.`,
		remedy: (_, queue) => ["If what the tasks call can take more, try ",
			setting(queue, "max-concurrency", Math.min(2 * queue.settings.maxConcurrency, queue.capacity)), "."],
		method: mostRunning,
	},
	"paused": {
		label: () => "pauses at checkpoints",
		why: ({ load }) => `Started tasks are paused at checkpoints, ${count(load)} on average. Each goes on when there is a core, heap or a connection for it.`,
		remedy: (_, queue) => {
			const { predicted } = queue.admission;
			const nearness = Object.fromEntries(Object.entries(queue.settings.thresholds).map(([name, limit]) => [name, predicted[name] / limit]));
			const [resource] = heaviest(nearness, (value) => value) ?? [];
			return resource ? [`The load nearest to its threshold is that of ${resourceName(resource)}. `,
				...ruleOf({ rule: resource }).remedy({ resource, measured: queue.admission.measured[resource] }, queue)] : [];
		},
		method: mostRunning,
	},
	"rate": {
		label: () => "the rate",
		why: (_, { settings }) => `Tasks start at the rate of ${settings.rate}.`,
		remedy: (_, queue) => ["If what the tasks call allows it, try ", setting(queue, "rate", scaleRate(queue.settings.rate, 2)), "."],
	},
	"per-key.max-concurrency": {
		label: () => "the limit for each key",
		why: (_, { settings }) => `Every key with waiting work is at its limit of ${plural(settings.perKeyMaxConcurrency, "task")} at once. Other keys can start.`,
		remedy: (_, queue) => ["If one key may have more, try ", setting(queue, "per-key.max-concurrency", 2 * queue.settings.perKeyMaxConcurrency), "."],
	},
	"per-key.rate": {
		label: () => "the rate for each key",
		why: (_, { settings }) => `Each key's tasks start at the rate of ${settings.perKeyRate}. Other keys can start.`,
		remedy: (_, queue) => ["If what the tasks call allows it, try ", setting(queue, "per-key.rate", scaleRate(queue.settings.perKeyRate, 2)), "."],
	},
	"retry-after": {
		label: () => "Retry-After",
		why: () => "A service has answered with Retry-After, so calls for that key or host wait.",
		remedy: (_, queue) => {
			const [key, rate] = queue.settings.perKeyRate ? ["per-key.rate", queue.settings.perKeyRate] : ["rate", queue.settings.rate];
			return rate ? ["If it keeps happening, try ", setting(queue, key, scaleRate(rate, 0.5)), "."]
				: ["If it keeps happening, give the queue the service's limit, as in ", setting(queue, "rate", "10/s"), "."];
		},
	},
	"store-unavailable": {
		label: () => "the shared rate's store",
		why: () => "The store of the shared rate does not answer, and no task starts without it.",
		remedy: (_, queue) => ["The log has the cause. To count the rate in each instance, restart with ", setting(queue, "shared-rate", false), "."],
	},
	"cpu": {
		why: (cause) => `The cores are taken: a task that computes counts as a whole one. ${loads(cause)}`,
		remedy: (cause, queue) => [`To run more, try ${2 * queue.jvm.cores} cores in place of ${queue.jvm.cores}, or another instance`,
			...(cause.measured < queue.settings.thresholds.cpu ? orThreshold(cause, queue) : []), "."],
		method: byCost((cost) => cost.running * cost.cpuShare),
	},
	"heap": {
		why: (cause) => `The heap has no room for the next task. ${loads(cause)}`,
		remedy: (cause, queue) => ["To run more, try ", code(`-Xmx${megabytes(2 * queue.jvm.maxHeapBytes)}m`), ...orThreshold(cause, queue), "."],
		method: byCost((cost) => cost.running * cost.heapBytes),
	},
	"growth": {
		label: () => "a lack of checkpoints",
		why: ({ threshold }) => `It runs ${count(threshold)} at once, for lack of checkpoints: `
			+ "these tasks wait where the queue cannot pause them, so it keeps to its baseline.",
		remedy: checkpointRemedy,
		method: byCost(unguarded),
	},
	"connections": {
		why: (cause) => `Tasks hold their share of the database connections. ${loads(cause)}`,
		remedy: (cause, queue) => ["To run more, try a connection pool of twice the size", ...orThreshold(cause, queue), "."],
		method: mostHeld,
	},
	"process-limit": {
		label: ({ resource }) => `the limit on ${resource.replace("-", " ")}`,
		why: ({ resource }) => `Tasks beyond the baseline wait while half of the limit on ${resource.replace("-", " ")} is taken. All queues share that limit.`,
		remedy: ({ resource }) => ["To run more, raise ", code(resource === "open-files" ? "ulimit -Hn" : "-XX:MaxDirectMemorySize"), "."],
	},
	"fair-share": {
		label: ({ resource }) => `another queue's turn at the ${resourceName(resource)}`,
		why: ({ resource }) => `Another queue has less of the ${resourceName(resource)}, and goes first.`,
		remedy: (cause, queue) => ruleOf({ rule: cause.resource }).remedy(cause, queue),
	},
	"window": {
		label: () => "a method's own limit",
		why: ({ threshold }) => `A method may run ${count(threshold)} at once for now. That grows while its answers stay fast, and shrinks on overload.`,
		remedy: ({ threshold }, queue) => ["If it stays there, what the method calls is the limit, so speed that up.",
			...(threshold > queue.settings.baselineConcurrency ? [" To start higher, try ", doubleBaseline(queue), "."] : [])],
		method: mostHeld,
	},
	"chance": {
		why: (cause) => `The nearer a resource is to its threshold, the fewer tasks start, chosen at random. ${loads(cause)}`,
		remedy: (cause, queue) => ["To run more, try ", setting(queue, "strategy", "predictive"), ...orThreshold(cause, queue), "."],
	},
	"ramp": {
		label: () => "the ramp",
		why: ({ threshold }) => `Concurrency grows step by step, and is at ${count(threshold)}.`,
		remedy: (_, queue) => ["To do without the ramp, try ", setting(queue, "strategy", "predictive"), "."],
	},
}));

/** Also fits the rules of an application's own strategy. */
const ANY_RULE = {
	label: ({ resource }) => resourceName(resource),
	why: (cause) => `A resource is past its threshold, or would be with the next task. ${loads(cause)}`,
	remedy: (cause, queue) => [`To run more, relieve ${resourceName(cause.resource)}`, ...orThreshold(cause, queue), "."],
	method: () => undefined,
};

export const ruleOf = ({ rule }) => ({ ...ANY_RULE, ...RULES.get(rule) });

function loads({ resource, load, measured, threshold }) {
	return resource === "concurrency" ? `Running: ${count(load)}. Allowed: ${count(threshold)}.`
		: `Expected ${resourceName(resource)} load is ${percent(load)}${measured == null ? "" : ` (measured: ${percent(measured)})`}, and the threshold is ${percent(threshold)}.`;
}

function orThreshold({ resource }, queue) {
	return queue.settings.thresholds[resource] < HIGHEST_THRESHOLD
		? [", or ", setting(queue, `thresholds${propertyElement(resource)}`, percent(HIGHEST_THRESHOLD))] : [];
}

const scaleRate = (rate, factor) => rate?.replace(/\d+/, (starts) => Math.ceil(factor * starts));

const doubleBaseline = (queue) => setting(queue, "baseline-concurrency", Math.min(2 * queue.settings.baselineConcurrency, queue.settings.maxConcurrency));

/** A method of which no task has ended is not known to pass any checkpoint. */
function unguarded(cost) {
	return cost.running * (cost.samples ? cost.unguardedShare : 1);
}

function checkpointRemedy(_, queue) {
	const [method, cost] = heaviest(queue.admission.kinds, unguarded) ?? [];
	return [
		...(queue.jvm.agent ? ["The agent sees no checkpoint in this client. "] : ["To run more, set ", code("backpressure.checkpoints.agent=true"), ", which needs Byte Buddy. "]),
		"A client made from Spring Boot's ", code("RestClient.Builder"), " or ", code("WebClient.Builder"), " has checkpoints of its own. ",
		"Or declare the most heap that a task needs",
		...(cost?.peakBytes ? [`: so far, for ${shortName(method)}, `, code(`@TaskLoad(heap = "${megabytes(cost.peakBytes)}MB")`)] : [" with ", code("@TaskLoad")]),
		". If the heap has room for that many, try ", doubleBaseline(queue), ".",
	];
}
