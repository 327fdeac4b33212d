package io.github.backpressure.internal.adapter.actuate;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

import io.github.backpressure.Queues;
import io.github.backpressure.internal.adapter.pressure.Cause;
import io.github.backpressure.internal.adapter.pressure.PressureWatch;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/**
 * The read-only {@code backpressure} endpoint: a page, and the data that the page polls.
 * Actuator gives an operation no way to set a header, so each web stack has a subclass
 * that serves the page with its Content-Security-Policy.
 */
public abstract class ViewEndpoint {

	static final String ID = "backpressure";

	static final String HTML = "text/html;charset=UTF-8";

	static final String POLICY_HEADER = "Content-Security-Policy";

	final Supplier<ViewPage> page = SingletonSupplier.of(ViewPage::assemble);

	private final String instance = UUID.randomUUID().toString();

	private final Environment environment;

	private final Queues queues;

	private final PressureWatch watch;

	ViewEndpoint(Environment environment, Queues queues, PressureWatch watch) {
		this.environment = environment;
		this.queues = queues;
		this.watch = watch;
	}

	/** Returns the page's data for the part {@code data}, and null, a 404, for others. */
	@ReadOperation
	public @Nullable ViewData data(@Selector String part) {
		if (!part.equals("data")) {
			return null;
		}
		Map<String, List<Cause>> causes = new LinkedHashMap<>();
		this.queues.all().forEach((queue) -> causes.put(queue.name(), this.watch.causes(queue)));
		Jvm jvm = new Jvm(Runtime.getRuntime().availableProcessors(), Runtime.getRuntime().maxMemory(),
				this.environment.getProperty("backpressure.checkpoints.agent", Boolean.class, false));
		return new ViewData(this.environment.getProperty("spring.application.name", ""), this.instance, jvm, causes,
				QueuesHealth.of(this.queues, this.watch).details(), new QueuesEndpoint(this.queues).queues());
	}

	/**
	 * All that the page shows, so that no other endpoint has to be exposed.
	 *
	 * @param application the application's name, which may be empty
	 * @param instance changes with a restart, after which the counts begin again
	 * @param jvm what the page's advice starts from
	 * @param causes why each queue's work has lately waited
	 * @param health the health details of each queue
	 * @param report what the {@code queues} endpoint would answer
	 */
	public record ViewData(String application, String instance, Jvm jvm, Map<String, List<Cause>> causes,
			Map<String, Object> health, QueuesEndpoint.QueuesDescriptor report) implements OperationResponseBody {
	}

	/** The JVM's size, and whether the agent adds checkpoints to it. */
	public record Jvm(int cores, long maxHeapBytes, boolean agent) {
	}

}
