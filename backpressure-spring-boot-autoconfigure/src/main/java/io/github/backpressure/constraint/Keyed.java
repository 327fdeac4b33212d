package io.github.backpressure.constraint;

import org.jspecify.annotations.Nullable;

/** A task that states whose it is, for an executor with {@code order: fair}. */
public interface Keyed {

	/** Returns the key, such as a tenant's name. Tasks without a key share one. */
	@Nullable String key();

}
