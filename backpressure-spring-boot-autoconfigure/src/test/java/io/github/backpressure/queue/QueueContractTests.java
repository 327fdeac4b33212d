package io.github.backpressure.queue;

import java.util.Collections;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.function.Supplier;

import com.google.common.collect.testing.QueueTestSuiteBuilder;
import com.google.common.collect.testing.TestStringQueueGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.TaskTracker;
import io.github.backpressure.resource.ResourceSampler;
import junit.framework.Test;
import junit.framework.TestSuite;
import org.junit.runner.RunWith;
import org.junit.runners.AllTests;

/** Guava's suite for the {@link Queue} contract, on the default settings. */
@RunWith(AllTests.class)
public class QueueContractTests {

	public static Test suite() {
		TestSuite suite = new TestSuite(QueueContractTests.class.getName());
		suite.addTest(around("linked", LinkedBlockingQueue::new, CollectionFeature.KNOWN_ORDER));
		suite.addTest(around("array", () -> new ArrayBlockingQueue<>(100), CollectionFeature.KNOWN_ORDER));
		suite.addTest(around("priority", PriorityBlockingQueue::new, CollectionFeature.NONE));
		return suite;
	}

	private static Test around(String name, Supplier<BlockingQueue<String>> delegate, CollectionFeature order) {
		Admission admission = Admission.builder(ResourceSampler.builder().build())
			.tracker(TaskTracker.create())
			.build();
		return QueueTestSuiteBuilder.using(new TestStringQueueGenerator() {

			@Override
			protected Queue<String> create(String[] items) {
				Queue<String> queue = ResourceConstrainingQueue.builder().admission(admission).build(delegate.get());
				Collections.addAll(queue, items);
				return queue;
			}

		}).named(name).withFeatures(CollectionFeature.GENERAL_PURPOSE, order, CollectionSize.ANY).createTestSuite();
	}

}
