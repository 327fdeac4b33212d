package io.github.backpressure.bench.real;

import java.util.concurrent.CompletableFuture;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Transactional;

import io.github.backpressure.bench.harness.BenchApplication;

/** Settles an order, in a transaction that holds its connection throughout. */
@Async(BenchApplication.EXECUTOR)
class TransactionJobs {

	private final JdbcClient jdbc;

	TransactionJobs(JdbcClient jdbc) {
		this.jdbc = jdbc;
	}

	@Transactional
	public CompletableFuture<?> settle(int order, int millis) {
		this.jdbc.sql("update orders set status = 'settled' where id = ?").param(order).update();
		this.jdbc.sql("select pg_sleep(?)").param(millis / 1000.0).query().singleRow();
		this.jdbc.sql("insert into totals select 'order', price * quantity from orders where id = ?")
			.param(order)
			.update();
		return CompletableFuture.completedFuture(order);
	}

}
