package io.github.backpressure.sample;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.util.List;
import java.util.Random;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * The photos, in an embedded database. A few are drawn at start-up, and all ids share
 * them.
 */
@Repository
class PhotoStore {

	/** In pixels. Decoded, these photos take 5 to 18 MB. */
	private static final List<Integer> WIDTHS = List.of(2400, 1600, 2400, 3000);

	private static final int PREVIEW_WIDTH = 600;

	private final JdbcClient database;

	PhotoStore(JdbcClient database) {
		this.database = database;
		database.sql("create table photo (id int primary key, original varbinary, preview varbinary)").update();
		for (int id = 0; id < WIDTHS.size(); id++) {
			database.sql("insert into photo values (?, ?, ?)")
				.params(id, draw(id, WIDTHS.get(id)), draw(id, PREVIEW_WIDTH))
				.update();
		}
	}

	byte[] original(long id) {
		return jpeg("select original from photo where id = ?", id);
	}

	byte[] preview(long id) {
		return jpeg("select preview from photo where id = ?", id);
	}

	private byte[] jpeg(String query, long id) {
		return this.database.sql(query)
			.param(Math.floorMod(id, WIDTHS.size()))
			.query((row, number) -> row.getBytes(1))
			.single();
	}

	private static byte[] draw(int seed, int width) {
		BufferedImage image = new BufferedImage(width, width * 2 / 3, BufferedImage.TYPE_3BYTE_BGR);
		Graphics2D graphics = image.createGraphics();
		Random random = new Random(seed);
		for (int i = 0; i < 500; i++) {
			graphics.setColor(Color.getHSBColor(random.nextFloat(), 0.5f, 0.9f));
			graphics.fillOval((int) (random.nextFloat() * width), (int) (random.nextFloat() * image.getHeight()),
					width / 12, width / 12);
		}
		graphics.dispose();
		return Images.encode(image);
	}

}
