package io.github.backpressure.bench.clients;

import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;

import feign.Feign;
import feign.Param;
import feign.RequestLine;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.Response;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.util.Timeout;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.S3BaseClientBuilder;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;

/** Calls to the {@link ByteServer}, through clients that the application makes itself. */
record HttpCalls(String url) {

	/** Short, so that it would show if a pause counted toward it. */
	private static final Duration READ_TIMEOUT = Duration.ofSeconds(2);

	/** Enough for eight threads on Apache's five connections, and little more. */
	private static final Timeout LEASE_TIMEOUT = Timeout.ofMilliseconds(2L * Call.MILLIS);

	Call jdk(HttpClient.Version version) {
		HttpClient client = HttpClient.newBuilder().version(version).build();
		return (bytes) -> client.send(request(bytes), BodyHandlers.ofByteArray()).body();
	}

	Call jdkStream() {
		HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
		return (bytes) -> {
			try (InputStream body = client.send(request(bytes), BodyHandlers.ofInputStream()).body()) {
				return body.readAllBytes();
			}
		};
	}

	private HttpRequest request(int bytes) {
		return HttpRequest.newBuilder(URI.create(address(bytes))).build();
	}

	Call okHttp(Protocol protocol) {
		OkHttpClient client = new OkHttpClient.Builder().protocols(List.of(protocol)).readTimeout(READ_TIMEOUT).build();
		return (bytes) -> {
			try (Response response = client.newCall(new Request.Builder().url(address(bytes)).build()).execute()) {
				return response.body().bytes();
			}
		};
	}

	/** A size of 0 leaves the pool at its default. */
	Call apache(int connections, boolean leaseTimeout) {
		CloseableHttpClient client = HttpClients.custom()
			.setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
				.setMaxConnPerRoute(connections)
				.setMaxConnTotal(connections)
				.build())
			.setDefaultRequestConfig(leaseTimeout
					? RequestConfig.custom().setConnectionRequestTimeout(LEASE_TIMEOUT).build() : RequestConfig.DEFAULT)
			.build();
		return (bytes) -> client.execute(new HttpGet(address(bytes)),
				(response) -> EntityUtils.toByteArray(response.getEntity()));
	}

	Call feign() {
		return Feign.builder().target(Bytes.class, this.url)::get;
	}

	Call aws() {
		S3Client s3 = local(S3Client.builder())
			.httpClientBuilder(Apache5HttpClient.builder()
				.proxyConfiguration(software.amazon.awssdk.http.apache5.ProxyConfiguration.builder()
					.useEnvironmentVariableValues(false)
					.build()))
			.build();
		return (bytes) -> s3.getObjectAsBytes(object(bytes)).asByteArrayUnsafe();
	}

	Call awsAsync() {
		S3AsyncClient s3 = local(S3AsyncClient.builder())
			.httpClientBuilder(NettyNioAsyncHttpClient.builder()
				.proxyConfiguration(software.amazon.awssdk.http.nio.netty.ProxyConfiguration.builder()
					.useEnvironmentVariableValues(false)
					.build()))
			.build();
		return (bytes) -> s3.getObject(object(bytes), AsyncResponseTransformer.toBytes()).join().asByteArrayUnsafe();
	}

	/**
	 * Gives everything that the SDK would look for, so that it asks no metadata service.
	 */
	private <B extends S3BaseClientBuilder<B, ?>> B local(B builder) {
		return builder.endpointOverride(URI.create(this.url))
			.forcePathStyle(true)
			.region(Region.US_EAST_1)
			.credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")))
			.defaultsMode(DefaultsMode.LEGACY)
			.overrideConfiguration((client) -> client.defaultProfileFile(ProfileFile.aggregator().build()));
	}

	private static GetObjectRequest object(int bytes) {
		return GetObjectRequest.builder().bucket("bytes").key(Integer.toString(bytes)).build();
	}

	private String address(int bytes) {
		return this.url + "/bytes/" + bytes;
	}

	interface Bytes {

		@RequestLine("GET /bytes/{bytes}")
		byte[] get(@Param("bytes") int bytes);

	}

}
