import { verdict } from "./answers.js";
import { element, fill } from "./dom.js";
import { queueCard } from "./queue-card.js";

/** Up to this many queues all start unfolded. Of more, only the first and the unhealthy do. */
const FEW_QUEUES = 3;

/** Resource-constraining queues come first, and executors before channels. */
const rank = (queue) => (queue.admission ? 0 : 2) + (queue.channel ? 1 : 0);

/** Shows a card for each queue in the container. Returns the function that takes each reading, or null for none. */
export function mountView(container) {
	const cards = new Map();
	const notice = container.appendChild(element("p", "muted"));

	return (reading) => {
		if (!reading) {
			cards.forEach((card) => card.show(null));
			return;
		}
		const others = new Map();
		const queues = Object.entries(reading.report.queues)
			// A channel can appear between the reading of the causes and that of the queues.
			.filter(([name]) => Object.hasOwn(reading.causes, name))
			.map(([name, queue]) => ({ ...queue, name, health: reading.health[name], causes: reading.causes[name], jvm: reading.jvm, others }))
			.sort((a, b) => rank(a) - rank(b));
		queues.forEach((queue) => others.set(queue.name, queue));
		fill(notice, noticeFor(queues, reading.report.unavailableResources));
		for (const [name, card] of cards) {
			if (!queues.some((queue) => queue.name === name)) {
				card.node.remove();
				cards.delete(name);
			}
		}
		queues.forEach((queue, i) => {
			if (!cards.has(queue.name)) {
				cards.set(queue.name, queueCard(queue, i === 0 || queues.length <= FEW_QUEUES || verdict(queue)[0] !== "good"));
				container.append(cards.get(queue.name).node);
			}
			cards.get(queue.name).show(reading, queue);
		});
	};
}

function noticeFor(queues, unavailableResources) {
	if (!queues.length) {
		return "This application has no queues. Declare one under backpressure.executors.";
	}
	const missed = unavailableResources.filter((resource) => queues.some((queue) => queue.admission && resource in queue.settings.thresholds));
	return missed.length ? `These resources cannot be read, and so hold nothing back: ${missed.join(", ")}.` : "";
}
