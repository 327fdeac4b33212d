package com.example.consumer;

/** What one kind of application sees of the overload of the executor {@code work}. */
public interface Check {

	void whileFull() throws Exception;

	void afterRecovery() throws Exception;

}
