package io.github.backpressure.bench.report;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.Paint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.CategoryAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.DatasetRenderingOrder;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.LevelRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.data.category.DefaultCategoryDataset;

/** Draws each ratio that has a target as a bar, and the target as a mark. */
final class RatioChart {

	/** Longer bars are cut, so that the others stay readable. Labels are exact. */
	private static final double LONGEST = 5;

	private static final Color MET = new Color(0x4e79a7);

	private static final Color MISSED = new Color(0xf28e2b);

	private RatioChart() {
	}

	static void write(List<Row> all, Path file) throws IOException {
		System.setProperty("java.awt.headless", "true");
		List<Row> rows = all.stream().filter((row) -> row.hasTarget() || row.missed()).toList();
		DefaultCategoryDataset ratios = new DefaultCategoryDataset();
		DefaultCategoryDataset targets = new DefaultCategoryDataset();
		for (Row row : rows) {
			String ratio = row.ours().failures().isEmpty() ? Series.format(row.ratio()) : "lost work";
			String label = "%s vs %s: %s".formatted(row.workload(), row.peer().label(), ratio);
			ratios.addValue(Double.isNaN(row.ratio()) ? 0 : Math.min(row.ratio(), LONGEST), "ratio", label);
			targets.addValue(row.target(), "target", label);
		}
		CategoryAxis workloads = new CategoryAxis();
		workloads.setMaximumCategoryLabelWidthRatio(0.6f);
		workloads.setLowerMargin(0.01);
		workloads.setUpperMargin(0.01);
		CategoryPlot plot = new CategoryPlot(ratios, workloads, new NumberAxis(), bars(rows));
		LevelRenderer marks = new LevelRenderer();
		marks.setSeriesPaint(0, Color.BLACK);
		marks.setSeriesStroke(0, new BasicStroke(2));
		plot.setDataset(1, targets);
		plot.setRenderer(1, marks);
		plot.setDatasetRenderingOrder(DatasetRenderingOrder.FORWARD);
		plot.setOrientation(PlotOrientation.HORIZONTAL);
		plot.addRangeMarker(new ValueMarker(1, Color.GRAY, new BasicStroke(1)));
		JFreeChart chart = new JFreeChart("Times better than the peer (black: the target; orange: missed)",
				new Font(Font.SANS_SERIF, Font.BOLD, 15), plot, false);
		chart.setBackgroundPaint(Color.WHITE);
		ChartUtils.saveChartAsPNG(file.toFile(), chart, 900, 80 + 22 * rows.size());
	}

	private static BarRenderer bars(List<Row> rows) {
		BarRenderer bars = new BarRenderer() {

			@Override
			public Paint getItemPaint(int series, int item) {
				return rows.get(item).missed() ? MISSED : MET;
			}

		};
		bars.setBarPainter(new StandardBarPainter());
		bars.setShadowVisible(false);
		return bars;
	}

}
