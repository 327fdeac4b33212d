package io.github.backpressure.resource;

import java.io.IOException;
import java.util.function.BiConsumer;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;

/** Reads an object such as <code>{"db": 0.39, "cache": "20%"}</code>. */
final class JsonLoads {

	private static final JsonFactory JSON = JsonFactory.builder()
		.enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_YAML_COMMENTS,
				JsonReadFeature.ALLOW_TRAILING_COMMA, JsonReadFeature.ALLOW_SINGLE_QUOTES,
				JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES, JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
				JsonReadFeature.ALLOW_LEADING_DECIMAL_POINT_FOR_NUMBERS)
		.build();

	private JsonLoads() {
	}

	static void parse(String text, BiConsumer<String, String> sink) throws IOException {
		if (text.isBlank()) {
			return;
		}
		try (JsonParser parser = JSON.createParser(text)) {
			boolean object = parser.nextToken() == JsonToken.START_OBJECT;
			while (object && parser.nextToken() == JsonToken.FIELD_NAME) {
				String resource = parser.currentName();
				parser.nextToken();
				sink.accept(resource, parser.getText());
				parser.skipChildren();
			}
			if (!object || parser.nextToken() != null) {
				throw new IllegalArgumentException("it must hold one JSON object, such as {\"db\": 0.39}");
			}
		}
		catch (JsonProcessingException ex) {
			JsonLocation at = ex.getLocation();
			throw new IllegalArgumentException("it is half-written or not JSON"
					+ ((at != null) ? " at line " + at.getLineNr() : "") + ": " + ex.getOriginalMessage(), ex);
		}
	}

}
