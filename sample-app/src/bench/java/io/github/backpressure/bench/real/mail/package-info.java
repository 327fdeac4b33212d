/** A job that sends mail, and a stand-in for a slow SMTP server. */
@NullMarked
package io.github.backpressure.bench.real.mail;

import org.jspecify.annotations.NullMarked;
