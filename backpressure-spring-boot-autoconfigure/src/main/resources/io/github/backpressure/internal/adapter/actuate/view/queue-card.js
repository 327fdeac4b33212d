import { summary, verdict, whatIsStuck, whatWasRefused } from "./answers.js";
import { element, fill, showBadge } from "./dom.js";
import { whatFailed } from "./failures.js";
import { whatHolds } from "./holds.js";
import { methodTable } from "./methods.js";
import { queueCharts } from "./queue-charts.js";

const QUESTIONS = [
	["What holds the work?", whatHolds],
	["What is stuck or paused?", whatIsStuck],
	["What failed?", whatFailed],
	["What was refused?", whatWasRefused],
];

/** The card of one queue. Folded, it shows only its health and one sentence. */
export function queueCard({ name, type, channel }, open) {
	const badge = element("span", "badge");
	const sentence = element("p", "");
	const answers = QUESTIONS.map(() => element("div", ""));
	const charts = queueCharts();
	const methods = element("div", "methods");
	const node = element("details", "card",
		element("summary", "",
			element("span", "title", element("h2", "", name), element("span", "muted", `${type} ${channel ? "channel" : "executor"}`), badge),
			sentence),
		element("div", "answers", ...QUESTIONS.map(([question], i) => element("section", "", element("h3", "", question), answers[i]))),
		charts.node, methods);
	node.open = open;

	/** Shows the queue as it is in a reading. Without either, the last figures stay and the charts break. */
	function show(reading, queue) {
		charts.add(reading, queue);
		if (!queue) {
			showBadge(badge, "", "Unknown");
			return;
		}
		showBadge(badge, ...verdict(queue));
		fill(sentence, summary(queue));
		QUESTIONS.forEach(([, answer], i) => fill(answers[i], ...answer(queue)));
		fill(methods, ...methodTable(queue));
	}

	return { node, show };
}
