package io.github.backpressure.postgres;

import io.github.backpressure.async.Queued;

import org.springframework.jms.annotation.JmsListener;
import org.springframework.stereotype.Service;

@Service
class Reports {

	private final Archive archive;

	Reports(Archive archive) {
		this.archive = archive;
	}

	@Queued("exports")
	@JmsListener(destination = "reports", concurrency = "10-10")
	public void onRequest(long id) {
		this.archive.store(id);
	}

	@Queued("jobs")
	public void build(long id) {
		this.archive.store(id);
	}

}
