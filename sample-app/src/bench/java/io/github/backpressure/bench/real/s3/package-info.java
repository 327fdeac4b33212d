/** Jobs on the AWS SDK, and a stand-in for S3. */
@NullMarked
package io.github.backpressure.bench.real.s3;

import org.jspecify.annotations.NullMarked;
