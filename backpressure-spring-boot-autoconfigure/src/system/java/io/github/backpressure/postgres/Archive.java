package io.github.backpressure.postgres;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

import javax.sql.DataSource;

import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;

/** In the first process, it hangs once it has stored a few reports. */
class Archive {

	static final int BEFORE_THE_KILL = 10;

	static final AtomicInteger hanging = new AtomicInteger();

	private final AtomicInteger room;

	private final JdbcTemplate jdbc;

	Archive(DataSource dataSource, Environment environment) {
		this.jdbc = new JdbcTemplate(dataSource);
		this.room = new AtomicInteger(
				environment.getRequiredProperty("first", Boolean.class) ? BEFORE_THE_KILL : Integer.MAX_VALUE);
	}

	void store(long id) {
		if (this.room.getAndDecrement() <= 0) {
			hanging.incrementAndGet();
			new Semaphore(0).acquireUninterruptibly();
		}
		this.jdbc.update("insert into durable_report values (?) on conflict do nothing", id);
	}

}
