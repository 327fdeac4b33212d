import { fill } from "./dom.js";
import { poll, requestJson } from "./poll.js";
import { mountView } from "./view.js";

// The data is below the page's own address, whatever the base path, the port or a proxy's prefix.
const dataUrl = `${location.origin}${location.pathname.replace(/\/$/, "")}/data`;
const showQueues = mountView(document.getElementById("view"));

fill(document.getElementById("connection"), "Connecting");
poll(document.getElementById("connection"), () => requestJson(dataUrl), (reading) => {
	if (reading?.application) {
		fill(document.getElementById("application"), reading.application);
		document.title = `Backpressure: ${reading.application}`;
	}
	showQueues(reading);
});
