import { element } from "./dom.js";

/** Makes a paragraph of advice. A key in braces, such as {capacity}, becomes the full property of the queue. */
export function advice(queue, text) {
	return element("p", "muted", ...text.split(/[{}]/).map((part, i) => (i % 2 ? code(property(queue, part)) : part)));
}

/** A long property wraps after a dot. */
const code = (text) => element("code", "", ...text.split(/(?<=\.)/).flatMap((part) => [part, element("wbr", "")]));

/** Writes a name as an element of a property, in brackets where Spring Boot needs them. */
const propertyElement = (name) => (/^[\w-]+$/.test(name) ? `.${name}` : `[${name}]`);

function property(queue, key) {
	const prefix = `backpressure.${queue.channel ? "channels" : "executors"}${propertyElement(queue.name)}`;
	if (key === "threshold") {
		return `${prefix}.thresholds${propertyElement(queue.heldBy.resource)}`;
	}
	return `${prefix}.${queue.channel && key === "max-concurrency" ? "concurrency" : key}`;
}
