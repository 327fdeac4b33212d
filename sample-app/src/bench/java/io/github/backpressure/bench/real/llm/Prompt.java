package io.github.backpressure.bench.real.llm;

/**
 * The body of a request to the model.
 *
 * @param instruction what to do
 * @param input the text to do it with
 */
record Prompt(String instruction, String input) {
}
