package io.github.backpressure.bench.real.s3;

import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;

import javax.imageio.ImageIO;

import io.github.backpressure.bench.harness.BenchApplication;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.Assert;

/** Gets an upload from S3, makes a thumbnail or a report of it, and puts that back. */
@Async(BenchApplication.EXECUTOR)
public class UploadJobs {

	private static final int THUMBNAIL_WIDTH = 200;

	private final S3Client s3;

	/**
	 * Everything that the SDK would look for is given, so that it asks no metadata
	 * service, and takes no profile or proxy from the machine.
	 */
	UploadJobs(@Value("${server.url}") URI url) {
		this.s3 = S3Client.builder()
			.endpointOverride(url)
			.forcePathStyle(true)
			.region(Region.US_EAST_1)
			.credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")))
			.defaultsMode(DefaultsMode.LEGACY)
			.overrideConfiguration((client) -> client.defaultProfileFile(ProfileFile.aggregator().build()))
			.httpClientBuilder(Apache5HttpClient.builder()
				.proxyConfiguration(ProxyConfiguration.builder().useEnvironmentVariableValues(false).build()))
			.build();
	}

	public CompletableFuture<?> resize(int width, int latencyMillis) {
		try {
			BufferedImage photo = readPhoto(width, latencyMillis);
			Assert.state(photo.getWidth() == width, "The photo is not the one asked for");
			ByteArrayOutputStream file = new ByteArrayOutputStream();
			ImageIO.write(thumbnail(photo), "jpeg", file);
			return put(RequestBody.fromBytes(file.toByteArray()), latencyMillis);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	public CompletableFuture<?> report(int rows, int latencyMillis) {
		List<String[]> sales = readSales(rows, latencyMillis);
		Assert.state(sales.size() == rows, "The file is incomplete");
		Map<String, Double> byCity = sales.stream()
			.collect(Collectors.groupingBy((sale) -> sale[1],
					Collectors.summingDouble((sale) -> Double.parseDouble(sale[3]))));
		return put(RequestBody.fromString(byCity.toString()), latencyMillis);
	}

	private BufferedImage readPhoto(int width, int latencyMillis) throws IOException {
		try (InputStream upload = get("photos", width, latencyMillis)) {
			return ImageIO.read(upload);
		}
	}

	private List<String[]> readSales(int rows, int latencyMillis) {
		try (BufferedReader csv = new BufferedReader(new InputStreamReader(
				new GZIPInputStream(get("sales", rows, latencyMillis)), StandardCharsets.UTF_8))) {
			return csv.lines().map((line) -> line.split(",", -1)).toList();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private static BufferedImage thumbnail(BufferedImage photo) {
		int height = THUMBNAIL_WIDTH * photo.getHeight() / photo.getWidth();
		BufferedImage thumbnail = new BufferedImage(THUMBNAIL_WIDTH, height, BufferedImage.TYPE_3BYTE_BGR);
		Graphics2D canvas = thumbnail.createGraphics();
		canvas.setRenderingHint(RenderingHints.KEY_INTERPOLATION, RenderingHints.VALUE_INTERPOLATION_BILINEAR);
		canvas.drawImage(photo, 0, 0, THUMBNAIL_WIDTH, height, null);
		canvas.dispose();
		return thumbnail;
	}

	private InputStream get(String bucket, int size, int latencyMillis) {
		return this.s3.getObject((request) -> request.bucket(bucket).key(size + "/" + latencyMillis));
	}

	private CompletableFuture<?> put(RequestBody body, int latencyMillis) {
		return CompletableFuture.completedFuture(
				this.s3.putObject((request) -> request.bucket("results").key(Integer.toString(latencyMillis)), body));
	}

}
