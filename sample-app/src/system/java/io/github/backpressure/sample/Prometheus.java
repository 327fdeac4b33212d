package io.github.backpressure.sample;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import io.github.backpressure.browser.Programs;
import tools.jackson.databind.JsonNode;

import org.springframework.web.client.RestClient;

/** A Prometheus server on loopback that scrapes one application every second. */
final class Prometheus implements AutoCloseable {

	private final Process process;

	private final RestClient api;

	Prometheus(int targetPort, Path directory) throws IOException {
		Path configuration = Files.writeString(directory.resolve("prometheus.yml"), """
				scrape_configs:
				  - job_name: sample
				    scrape_interval: 1s
				    metrics_path: /actuator/prometheus
				    static_configs:
				      - targets: ["127.0.0.1:%d"]
				""".formatted(targetPort));
		String address = "127.0.0.1:" + freePort();
		this.api = RestClient.create("http://" + address + "/api/v1");
		this.process = new ProcessBuilder(Programs.find("prometheus").getPath(), "--config.file=" + configuration,
				"--storage.tsdb.path=" + directory.resolve("data"), "--web.listen-address=" + address)
			.redirectErrorStream(true)
			.redirectOutput(new File("target/prometheus.log"))
			.start();
	}

	private static int freePort() throws IOException {
		try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			return socket.getLocalPort();
		}
	}

	/** Returns the current values of a query, without those that are NaN. */
	List<String> query(String promql) {
		JsonNode response = this.api.get().uri("/query?query={query}", promql).retrieve().body(JsonNode.class);
		return response.at("/data/result")
			.valueStream()
			.map((series) -> series.at("/value/1").asString())
			.filter((value) -> !value.equals("NaN"))
			.toList();
	}

	@Override
	public void close() {
		this.process.destroyForcibly().onExit().join();
	}

}
