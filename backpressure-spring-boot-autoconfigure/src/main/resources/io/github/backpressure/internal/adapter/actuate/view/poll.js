import { showBadge } from "./dom.js";

const POLL_MILLIS = 1000;

/** An application that takes longer than this to answer counts as frozen. */
const TIMEOUT_MILLIS = 3000;

/** Fetches a response, or throws an error whose message is a sentence for the reader. A null `signal` waits without limit. */
export async function request(url, method = "GET", signal = AbortSignal.timeout(TIMEOUT_MILLIS)) {
	let response;
	try {
		response = await fetch(url, { method, cache: "no-store", redirect: "manual", signal });
	}
	catch (error) {
		throw new Error(error.name === "TimeoutError" ? "The application does not answer." : "The application cannot be reached.");
	}
	if (response.type === "opaqueredirect" || response.status === 401 || response.status === 403) {
		throw new Error("Reload the page to sign in.");
	}
	if (!response.ok) {
		const problem = await response.json().catch(() => ({}));
		throw new Error(problem.detail ?? `The application answers with status ${response.status}.`);
	}
	return response;
}

export const requestJson = async (url) => (await request(url)).json();

/**
 * Calls `read` every second and passes its reading to `show`, or null if it failed. The badge says which.
 * A reading has an `instance`. It gains `seconds`, its time, and `continues`, which is false after
 * a failure, a restart or a sleep of this tab: nothing is known of the time before it.
 */
export function poll(badge, read, show) {
	let previous = null;
	let lastAnswer = null;

	async function next() {
		let reading = null;
		try {
			reading = await read();
			reading.seconds = Date.now() / 1000;
			reading.continues = previous?.instance === reading.instance
				&& reading.seconds - previous.seconds < (POLL_MILLIS + TIMEOUT_MILLIS) / 1000;
			lastAnswer = new Date();
			showBadge(badge, "good", "Live");
		}
		catch (error) {
			showBadge(badge, "bad", `Not live. ${error.message}${lastAnswer ? ` The figures are from ${lastAnswer.toLocaleTimeString()}.` : ""}`);
		}
		document.body.classList.toggle("offline", !reading);
		previous = reading;
		setTimeout(next, POLL_MILLIS);
		show(reading);
	}

	next();
}
