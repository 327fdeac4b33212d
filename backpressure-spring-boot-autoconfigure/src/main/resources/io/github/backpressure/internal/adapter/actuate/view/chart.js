import { element, fill } from "./dom.js";
import { compact, count } from "./format.js";

export const COLOURS = { blue: "#2f7de1", green: "#2a9d5c", orange: "#e08514", red: "#dc4048", purple: "#9463d6", grey: "#808c9b" };

const SPAN_SECONDS = 60;
const CHART_HEIGHT = 130;
const STEPS = [0.25, 0.5, ...Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat()];
const AXIS = { stroke: COLOURS.grey, font: "11px system-ui, sans-serif", ticks: { show: false }, grid: { stroke: "#808c9b30", width: 1 } };

/**
 * A chart of the last minute, with the latest values in its legend. Each line has a `label` and a `colour`.
 * A `limit` is dashed, and does not stretch the axis. The axis reaches at least `top()`.
 */
export function liveChart(title, lines, { format = count, tick = compact, top = () => 4 } = {}) {
	const rows = [];
	const canvas = element("div", "");
	const latest = lines.map(() => element("b", ""));
	const node = element("figure", "", element("figcaption", "", title), canvas,
		element("div", "legend", ...lines.map((line, i) => element("span", "", swatch(line), `${line.label} `, latest[i]))));
	const plot = new uPlot({
		width: 300,
		height: CHART_HEIGHT,
		padding: [10, 14, 0, 0],
		legend: { show: false },
		cursor: { show: false },
		scales: {
			x: { time: false, range: [-SPAN_SECONDS, 0] },
			y: { range: () => [0, 1.1 * Math.max(top(), peak())] },
		},
		axes: [
			{ ...AXIS, size: 22, incrs: [15, 30], values: (_, ticks) => ticks.map((seconds) => (seconds ? `${seconds} s` : "now")) },
			{ ...AXIS, size: 54, space: 22, incrs: STEPS, values: (_, ticks) => ticks.map((value) => tick(value)) },
		],
		series: [{}, ...lines.map(({ colour, limit }) => ({
			stroke: colour, width: limit ? 1.5 : 2, dash: limit ? [5, 4] : undefined, points: { show: false },
		}))],
	}, [[], ...lines.map(() => [])], canvas);
	new ResizeObserver(() => canvas.clientWidth && plot.setSize({ width: canvas.clientWidth, height: CHART_HEIGHT })).observe(canvas);

	function peak() {
		return Math.max(0, ...rows.flatMap((row) => row.values.filter((value, i) => value != null && !lines[i].limit)));
	}

	/** Adds a value for each line. A line breaks where one is missing, and before a reading that continues no other. */
	function add(reading, values = []) {
		const now = Date.now() / 1000;
		if (!reading?.continues) {
			rows.push({ seconds: now - 0.001, values: [] });
		}
		rows.push({ seconds: now, values });
		rows.splice(0, rows.findIndex((row) => row.seconds > now - SPAN_SECONDS - 2));
		latest.forEach((figure, i) => fill(figure, values[i] == null ? "–" : format(values[i])));
		plot.setData([rows.map((row) => row.seconds - now), ...lines.map((_, i) => rows.map((row) => row.values[i] ?? null))]);
	}

	return { node, add, peak };
}

function swatch({ colour, limit }) {
	const mark = element("i", limit ? "dashed" : "");
	mark.style.color = colour;
	return mark;
}
