package io.github.backpressure.bench.real;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import org.apache.poi.xssf.usermodel.XSSFRow;
import org.apache.poi.xssf.usermodel.XSSFSheet;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Async;

import io.github.backpressure.bench.harness.BenchApplication;

/** Queries orders, and writes them as an Excel workbook. */
@Async(BenchApplication.EXECUTOR)
class ExportJobs {

	/** Live heap of a row as the file is written, measured with compressed pointers. */
	static final int HEAP_BYTES_A_ROW = 8500;

	private final JdbcClient jdbc;

	ExportJobs(JdbcClient jdbc) {
		this.jdbc = jdbc;
	}

	/** The sleep stands for a report's joins, on a database with cores of its own. */
	CompletableFuture<?> export(int rows, int queryMillis) {
		List<Map<String, Object>> orders = this.jdbc.sql("select orders.* from pg_sleep(?), orders where id <= ?")
			.params(queryMillis / 1000.0, rows)
			.query()
			.listOfRows();
		try (XSSFWorkbook workbook = new XSSFWorkbook()) {
			XSSFSheet sheet = workbook.createSheet("Orders");
			for (int i = 0; i < orders.size(); i++) {
				fill(sheet.createRow(i), orders.get(i));
			}
			ByteArrayOutputStream file = new ByteArrayOutputStream();
			workbook.write(file);
			this.jdbc.sql("insert into totals values ('export', ?)").param(file.size()).update();
			return CompletableFuture.completedFuture(orders.size());
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private static void fill(XSSFRow row, Map<String, Object> order) {
		int column = 0;
		for (Object value : order.values()) {
			if (value instanceof Number number) {
				row.createCell(column++).setCellValue(number.doubleValue());
			}
			else {
				row.createCell(column++).setCellValue(value.toString());
			}
		}
	}

}
