package io.github.backpressure.bench.real;

import java.util.Map;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The request that users make while the jobs run. */
@RestController
class OrderController {

	private final JdbcClient jdbc;

	OrderController(JdbcClient jdbc) {
		this.jdbc = jdbc;
	}

	@GetMapping("/orders/{id}")
	Map<String, Object> order(@PathVariable int id) {
		return this.jdbc.sql("select customer, sku, quantity from orders where id = ?").param(id).query().singleRow();
	}

}
