const SPAN_SECONDS = 40;
const HEIGHT = 200;

/**
 * Draws the latest readings in an element. Each line has a label, a colour, and a function
 * that reads its value from a reading. Returns the function that adds a reading.
 */
export function liveChart(element, lines) {
	const size = () => ({ width: element.firstElementChild.clientWidth, height: HEIGHT });
	const data = [[], ...lines.map(() => [])];
	const plot = new uPlot({
		...size(),
		legend: { live: false, markers: { dash: (_, i) => (lines[i - 1].dashed ? "dashed" : "solid") } },
		cursor: { show: false },
		scales: {
			x: { time: false, range: [-SPAN_SECONDS, 0] },
			y: { range: (_, min, max) => [0, Math.max(5, max * 1.1)] },
		},
		axes: [{ size: 30, values: (_, ticks) => ticks.map((tick) => (tick ? `${tick} s` : "now")) }, {}],
		series: [{}, ...lines.map(({ label, colour, dashed }) => ({
			label, stroke: colour, width: 2, dash: dashed ? [6, 4] : undefined, points: { show: false },
		}))],
	}, data, element);
	window.addEventListener("resize", () => plot.setSize(size()));

	return (reading) => {
		const now = performance.now() / 1000;
		data[0].push(now);
		lines.forEach((line, i) => data[i + 1].push(line.read(reading) ?? null));
		while (data[0][0] < now - SPAN_SECONDS) {
			data.forEach((column) => column.shift());
		}
		plot.setData([data[0].map((time) => time - now), ...data.slice(1)]);
	};
}
