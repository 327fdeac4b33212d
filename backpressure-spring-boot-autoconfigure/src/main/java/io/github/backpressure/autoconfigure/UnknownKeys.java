package io.github.backpressure.autoconfigure;

import java.util.List;
import java.util.stream.Collectors;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Reports keys under {@code backpressure} that mean nothing. */
final class UnknownKeys {

	private static final Log logger = LogFactory.getLog(UnknownKeys.class);

	private UnknownKeys() {
	}

	/** Throws for those that are not environment variables. */
	static void reject(List<WrittenProperty> unknown) {
		List<WrittenProperty> mistakes = unknown.stream().filter((property) -> !property.environment()).toList();
		if (!mistakes.isEmpty()) {
			throw new InvalidConfigurationException(
					mistakes.stream()
						.map((property) -> "Property " + property + " is not a known setting.")
						.collect(Collectors.joining("\n")),
					"Correct or remove it. The valid keys there are:\n" + choices(mistakes.get(0))
							+ "\nIf a name with a dot is meant, put it in brackets, as in \"[mail.bulk]\".");
		}
	}

	/** Only warns of variables: Kubernetes adds some for a service named backpressure. */
	static void warn(List<WrittenProperty> unknown) {
		if (!unknown.isEmpty()) {
			logger.warn("Ignoring environment variables that are not known settings: " + unknown);
		}
	}

	private static String choices(WrittenProperty property) {
		String section = PropertyKey.uniform(property.elements().get(0));
		List<String> keys = PropertyKey.all()
			.stream()
			.filter((key) -> PropertyKey.uniform(firstElement(key)).equals(section))
			.toList();
		return (keys.isEmpty() ? PropertyKey.all().stream().map(UnknownKeys::firstElement).distinct() : keys.stream())
			.map((key) -> "    " + BackpressureProperties.PREFIX + "." + key + "\n")
			.collect(Collectors.joining());
	}

	private static String firstElement(String key) {
		return key.split("\\.", 2)[0];
	}

}
