package io.github.backpressure.bench.real.llm;

import org.springframework.util.Assert;

/**
 * The model's answer.
 *
 * @param text what it wrote
 * @param promptBytes how much it was sent
 */
record Completion(String text, long promptBytes) {

	Completion checkedAgainst(Prompt prompt) {
		Assert.state(this.promptBytes > prompt.input().length(), "The prompt arrived incomplete");
		return this;
	}

}
