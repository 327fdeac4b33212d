package com.example.consumer.clients;

import com.example.consumer.Check;
import com.example.consumer.ConsumerApplication;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.devtools.restart.Restarter;
import org.springframework.context.ApplicationContext;

/** Makes the check, has devtools restart the application, and makes it again. */
public final class RestartedApplication {

	/** A system property, since a restart loads this class anew. */
	private static final String RESTARTED = "consumer.restarted";

	private RestartedApplication() {
	}

	public static void main(String[] args) {
		ApplicationContext context = SpringApplication.run(ConsumerApplication.class, args);
		try {
			context.getBean(Check.class).afterRecovery();
		}
		catch (Throwable ex) {
			ex.printStackTrace();
			System.exit(1);
		}
		if (Boolean.getBoolean(RESTARTED)) {
			System.out.println("The check passed after a restart");
			System.exit(0);
		}
		System.setProperty(RESTARTED, "true");
		Restarter.getInstance().restart();
	}

}
