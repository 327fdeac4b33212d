package io.github.backpressure.bench.real.s3;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.GZIPOutputStream;

import javax.imageio.ImageIO;

import com.sun.net.httpserver.HttpExchange;
import io.github.backpressure.bench.harness.Work;

/** Stands in for S3. It makes each object once, and discards what is put. */
public final class Buckets {

	private final Map<Integer, byte[]> photos = new ConcurrentHashMap<>();

	private final Map<Integer, byte[]> sales = new ConcurrentHashMap<>();

	/** Returns a JPEG of 4 by 3. */
	public byte[] photo(int width) {
		return this.photos.computeIfAbsent(width, Buckets::drawPhoto);
	}

	/** Returns a compressed CSV file. */
	public byte[] sales(int rows) {
		return this.sales.computeIfAbsent(rows, Buckets::writeSales);
	}

	public static void send(HttpExchange exchange, byte[] object, int millis) throws IOException {
		Work.pause(millis);
		exchange.sendResponseHeaders(200, object.length);
		try (OutputStream body = exchange.getResponseBody()) {
			// The server keeps a buffer as large as the largest write.
			int slice = 64 * 1024;
			for (int at = 0; at < object.length; at += slice) {
				body.write(object, at, Math.min(slice, object.length - at));
			}
		}
	}

	public static void receive(HttpExchange exchange, int millis) throws IOException {
		try (exchange) {
			exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
			Work.pause(millis);
			exchange.sendResponseHeaders(200, -1);
		}
	}

	private static byte[] drawPhoto(int width) {
		BufferedImage photo = new BufferedImage(width, width * 3 / 4, BufferedImage.TYPE_INT_RGB);
		for (int y = 0; y < photo.getHeight(); y++) {
			for (int x = 0; x < width; x++) {
				// Two gradients and a grain, since a flat picture is too quick to decode.
				photo.setRGB(x, y, (255 * x / width) << 16 | (255 * y / width) << 8 | (x * y % 251));
			}
		}
		ByteArrayOutputStream file = new ByteArrayOutputStream();
		try {
			ImageIO.write(photo, "jpeg", file);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		return file.toByteArray();
	}

	private static byte[] writeSales(int rows) {
		ByteArrayOutputStream file = new ByteArrayOutputStream();
		try (Writer csv = new OutputStreamWriter(new GZIPOutputStream(file), StandardCharsets.UTF_8)) {
			for (int i = 0; i < rows; i++) {
				csv.write(i + ",City " + i % 300 + ",SKU-" + i % 900 + "," + (i % 9973) / 100.0 + "\n");
			}
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		return file.toByteArray();
	}

}
