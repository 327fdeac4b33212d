package com.example.existing;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** An application that had thread pools of its own, and keeps its tests. */
@SpringBootApplication
public class ExistingApplication {

	@Bean
	Profiles profiles() {
		return new Profiles();
	}

}
