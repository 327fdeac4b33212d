/** A photo service that makes thumbnails and tells their owners. */
@NullMarked
package io.github.backpressure.sample;

import org.jspecify.annotations.NullMarked;
