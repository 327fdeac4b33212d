package io.github.backpressure.sample;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.util.Random;

import org.springframework.stereotype.Component;

/** Stands in for a photo store: every id gives the same picture, drawn at start-up. */
@Component
class PhotoStore {

	private static final int WIDTH = 2400;

	private static final int HEIGHT = 1600;

	private final byte[] jpeg = Images.encode(draw());

	byte[] load(long id) {
		return this.jpeg.clone();
	}

	private static BufferedImage draw() {
		BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_3BYTE_BGR);
		Graphics2D graphics = image.createGraphics();
		Random random = new Random(1);
		for (int i = 0; i < 5000; i++) {
			graphics.setColor(Color.getHSBColor(random.nextFloat(), 0.5f, 0.9f));
			graphics.fillOval(random.nextInt(WIDTH), random.nextInt(HEIGHT), 60, 60);
		}
		graphics.dispose();
		return image;
	}

}
