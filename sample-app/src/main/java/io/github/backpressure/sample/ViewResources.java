package io.github.backpressure.sample;

import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.config.annotation.ResourceHandlerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Lets the front page import the live view's own modules. They are internal: an
 * application only exposes {@code /actuator/backpressure}.
 */
@Configuration(proxyBeanMethods = false)
class ViewResources implements WebMvcConfigurer {

	@Override
	public void addResourceHandlers(ResourceHandlerRegistry registry) {
		registry.addResourceHandler("/view/**")
			.addResourceLocations("classpath:/io/github/backpressure/internal/adapter/actuate/view/");
	}

}
