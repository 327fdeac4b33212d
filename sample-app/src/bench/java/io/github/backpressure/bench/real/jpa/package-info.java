/** A job on Spring Data JPA and Hibernate, with its entities and their rows. */
@NullMarked
package io.github.backpressure.bench.real.jpa;

import org.jspecify.annotations.NullMarked;
