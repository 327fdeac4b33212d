package io.github.backpressure.sample;

import java.awt.Graphics2D;
import java.awt.Image;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

import javax.imageio.ImageIO;

/** Image work. It takes a core, and 3 bytes of heap for each pixel of the original. */
final class Images {

	static {
		// Otherwise each image goes through a temporary file.
		ImageIO.setUseCache(false);
	}

	private Images() {
	}

	static byte[] shrink(byte[] jpeg, int width) {
		BufferedImage original = decode(jpeg);
		int height = original.getHeight() * width / original.getWidth();
		BufferedImage small = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
		Graphics2D graphics = small.createGraphics();
		graphics.drawImage(original.getScaledInstance(width, height, Image.SCALE_AREA_AVERAGING), 0, 0, null);
		graphics.dispose();
		return encode(small);
	}

	static BufferedImage decode(byte[] jpeg) {
		try {
			return ImageIO.read(new ByteArrayInputStream(jpeg));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	static byte[] encode(BufferedImage image) {
		try {
			ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
			ImageIO.write(image, "jpeg", jpeg);
			return jpeg.toByteArray();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
