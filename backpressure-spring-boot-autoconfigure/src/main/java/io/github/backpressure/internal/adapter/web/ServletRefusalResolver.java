package io.github.backpressure.internal.adapter.web;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** Answers a refusal with 503 in Spring MVC, after every other resolver has passed. */
public record ServletRefusalResolver(Duration retryAfter) implements HandlerExceptionResolver, Ordered {

	private static final Log logger = LogFactory.getLog(ServletRefusalResolver.class);

	@Override
	public @Nullable ModelAndView resolveException(HttpServletRequest request, HttpServletResponse response,
			@Nullable Object handler, Exception failure) {
		if (response.isCommitted() || !Unavailable.answers(failure)) {
			return null;
		}
		byte[] body = Unavailable.body();
		response.resetBuffer();
		response.setStatus(HttpStatus.SERVICE_UNAVAILABLE.value());
		response.setHeader(HttpHeaders.RETRY_AFTER, Unavailable.retryAfter(this.retryAfter));
		response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
		try {
			write(body, response);
		}
		catch (IOException ex) {
			logger.debug("The client left before its 503 was written", ex);
		}
		return new ModelAndView();
	}

	private static void write(byte[] body, HttpServletResponse response) throws IOException {
		try {
			response.getOutputStream().write(body);
		}
		catch (IllegalStateException ex) {
			// The handler had taken the writer, and a response gives only one of the two.
			response.getWriter().write(new String(body, StandardCharsets.UTF_8));
		}
	}

	@Override
	public int getOrder() {
		return LOWEST_PRECEDENCE;
	}

}
