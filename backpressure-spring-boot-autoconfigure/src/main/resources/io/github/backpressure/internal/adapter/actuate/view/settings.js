import { element } from "./dom.js";

/** Makes a paragraph of advice from strings and nodes. */
export const advice = (...parts) => element("p", "muted", ...parts);

/** A long property wraps after a dot. */
export const code = (text) => element("code", "", ...text.split(/(?<=\.)/).flatMap((part) => [part, element("wbr", "")]));

/** Writes a name as an element of a property, in brackets where Spring Boot needs them. */
export const propertyElement = (name) => (/^[\w-]+$/.test(name) ? `.${name}` : `[${name}]`);

/** Shows one of a queue's properties in full, with a value to try. */
export function setting(queue, key, value) {
	const prefix = `backpressure.${queue.channel ? "channels" : "executors"}${propertyElement(queue.name)}`;
	return code(`${prefix}.${queue.channel && key === "max-concurrency" ? "concurrency" : key}=${value}`);
}
