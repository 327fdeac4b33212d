package io.github.backpressure.sample;

import java.io.IOException;
import java.nio.charset.StandardCharsets;

import io.github.backpressure.browser.Programs;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class AlertRulesTests {

	@Test
	void theRulesAreValid() throws Exception {
		promtool("check", "rules", "../docs/prometheus-alerts.yml");
	}

	@Test
	void eachRuleFiresOnItsTroubleAlone() throws Exception {
		promtool("test", "rules", "src/system/resources/prometheus-alerts-test.yml");
	}

	private static void promtool(String verb, String noun, String file) throws IOException, InterruptedException {
		Process process = new ProcessBuilder(Programs.find("promtool").getPath(), verb, noun, file)
			.redirectErrorStream(true)
			.start();
		String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
		assertThat(process.waitFor()).as(output).isZero();
	}

}
