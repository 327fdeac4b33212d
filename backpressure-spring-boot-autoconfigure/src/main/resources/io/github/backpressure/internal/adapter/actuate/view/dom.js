/** Makes an element. A child that is a string becomes text, and never markup. */
export function element(tag, className, ...children) {
	const node = Object.assign(document.createElement(tag), { className });
	node.append(...children);
	return node;
}

export const say = (text) => element("p", "", text);

/** Replaces a node's children only if their text differs, so that a selection in them survives. */
export function fill(node, ...children) {
	const fragment = new DocumentFragment();
	fragment.append(...children);
	if (fragment.textContent !== node.textContent) {
		node.replaceChildren(fragment);
	}
}

/** Gives a badge its text and its tone: good, busy, bad or none. */
export function showBadge(node, tone, text) {
	node.className = `badge ${tone}`;
	fill(node, text);
}
