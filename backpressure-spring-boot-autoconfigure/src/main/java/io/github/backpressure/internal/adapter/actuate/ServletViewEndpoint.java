package io.github.backpressure.internal.adapter.actuate;

import io.github.backpressure.Queues;
import io.github.backpressure.internal.adapter.pressure.PressureWatch;

import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.env.Environment;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** The {@link ViewEndpoint} of a servlet application. */
@WebEndpoint(id = ViewEndpoint.ID)
public class ServletViewEndpoint extends ViewEndpoint {

	public ServletViewEndpoint(Environment environment, Queues queues, PressureWatch watch) {
		super(environment, queues, watch);
	}

	/** Returns the page. */
	@ReadOperation(produces = HTML)
	public String page() {
		ViewPage page = this.page.get();
		if (RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes request
				&& request.getResponse() != null) {
			request.getResponse().setHeader(POLICY_HEADER, page.policy());
		}
		return page.html();
	}

}
