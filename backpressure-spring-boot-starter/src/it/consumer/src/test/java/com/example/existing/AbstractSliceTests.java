package com.example.existing;

import java.time.Duration;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Queues;
import io.github.backpressure.autoconfigure.AutoConfigureBackpressure;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.test.web.servlet.MockMvc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

/** Each Boot line has {@code @WebMvcTest} in another package. */
@AutoConfigureBackpressure
@Import(MailService.class)
public abstract class AbstractSliceTests {

	@Autowired
	MockMvc mvc;

	@Autowired
	Queues queues;

	@Autowired
	MailService mail;

	@Test
	void answers503WhenTheExecutorIsFull() throws Exception {
		ManagedQueue queue = this.queues.find("mail").orElseThrow();
		queue.reconfigure((settings) -> settings.capacity(1).maxConcurrency(1));
		queue.pause();
		this.mvc.perform(post("/mail?to=ada")).andExpect(status().isOk());
		this.mvc.perform(post("/mail?to=bob")).andExpect(status().isServiceUnavailable());
		queue.resume();
		this.queues.awaitIdle(Duration.ofSeconds(10));
		assertThat(this.mail.outbox()).containsExactly("ada");
	}

}
