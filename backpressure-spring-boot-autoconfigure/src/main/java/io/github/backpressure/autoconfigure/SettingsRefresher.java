package io.github.backpressure.autoconfigure;

import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.Queues;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.internal.support.InvalidConfigurationException;
import io.github.backpressure.resource.ResourceSampler;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.SmartApplicationListener;
import org.springframework.core.env.Environment;
import org.springframework.util.ReflectionUtils;

/**
 * Applies changed properties to the queues after a Spring Cloud refresh: all of them, or
 * none. A setting whose property is unchanged keeps the value that code may have given
 * it.
 */
final class SettingsRefresher implements SmartApplicationListener {

	static final String EVENT = "org.springframework.cloud.context.environment.EnvironmentChangeEvent";

	private static final String FIXED = "cannot be changed while the application runs";

	/** The components of {@link BackpressureProperties} that may change. */
	private static final Set<String> LIVE = Set.of("defaults", "executors", "channels");

	private static final Log logger = LogFactory.getLog(SettingsRefresher.class);

	private final Environment environment;

	private final Queues queues;

	private final ResourceSampler sampler;

	private final ChannelFactory channels;

	@GuardedBy("this")
	private BackpressureConfiguration applied;

	SettingsRefresher(BackpressureConfiguration configuration, Environment environment, Queues queues,
			ResourceSampler sampler, ChannelFactory channels) {
		this.applied = configuration;
		this.environment = environment;
		this.queues = queues;
		this.sampler = sampler;
		this.channels = channels;
	}

	@Override
	public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
		return type.getName().equals(EVENT);
	}

	@Override
	public synchronized void onApplicationEvent(ApplicationEvent event) {
		Map<ManagedQueue, Consumer<QueueSettings.Builder>> changes = new LinkedHashMap<>();
		try {
			BackpressureConfiguration next = new BackpressureConfiguration(this.environment);
			checkFixedProperties(next);
			for (ManagedQueue queue : this.queues.all()) {
				if (!next.definition(queue.name()).equals(this.applied.definition(queue.name()))) {
					changes.put(queue, checkedChange(queue, next));
				}
			}
			this.applied = next;
		}
		catch (InvalidConfigurationException ex) {
			logger.error("The refresh has changed no setting under 'backpressure'. " + ex.getMessage());
			return;
		}
		changes.forEach((queue, change) -> {
			queue.reconfigure(change);
			logger.info("Refreshed queue '" + queue.name() + "': " + QueueSetting.describeAll(queue.settings()));
		});
	}

	@GuardedBy("this")
	private void checkFixedProperties(BackpressureConfiguration next) {
		for (RecordComponent component : BackpressureProperties.class.getRecordComponents()) {
			if (!LIVE.contains(component.getName())
					&& !Objects.equals(ReflectionUtils.invokeMethod(component.getAccessor(), next.properties()),
							ReflectionUtils.invokeMethod(component.getAccessor(), this.applied.properties()))) {
				throw new InvalidConfigurationException("What is under 'backpressure.%s' %s."
					.formatted(DataObjectPropertyName.toDashedForm(component.getName()), FIXED), "Restart it.");
			}
		}
		if (!next.executors().keySet().equals(this.applied.executors().keySet())) {
			throw new InvalidConfigurationException("The executors %s %s to %s."
				.formatted(this.applied.executors().keySet(), FIXED, next.executors().keySet()), "Restart it.");
		}
		for (String name : this.channels.unbuilt(next)) {
			if (!next.definition(name).equals(this.applied.definition(name))) {
				throw new InvalidConfigurationException("No bean has built the channel '" + name + "'.",
						"Correct the name.");
			}
		}
	}

	/** Returns the change to a queue's settings, once it is certain to be accepted. */
	@GuardedBy("this")
	private Consumer<QueueSettings.Builder> checkedChange(ManagedQueue queue, BackpressureConfiguration next) {
		QueueDefinition before = this.applied.definition(queue.name());
		QueueDefinition after = next.definition(queue.name());
		before.fixedSettings().forEach((setting, value) -> {
			if (!value.equals(after.fixedSettings().get(setting))) {
				throw next.invalid(queue.name(), setting, FIXED);
			}
		});
		Consumer<QueueSettings.Builder> change = thresholdChange(queue.name(), before.settings().thresholds(),
				after.settings().thresholds(), next)
			.andThen((builder) -> QueueSetting.ALL
				.forEach((setting) -> setting.applyChange(before.settings(), after.settings(), builder)));
		try {
			QueueSettings.Builder trial = queue.settings().toBuilder();
			change.accept(trial);
			QueueSettings settings = trial.build();
			if (!next.executors().containsKey(queue.name())) {
				// A channel's builder refuses settings that only executors can have.
				new Channels().named(queue.name(), Object.class).settings(settings);
			}
		}
		catch (InvalidSettingException ex) {
			throw next.invalid(queue.name(), ex.getSetting(), ex.getProblem());
		}
		return change;
	}

	private Consumer<QueueSettings.Builder> thresholdChange(String queue, Map<String, Double> before,
			Map<String, Double> after, BackpressureConfiguration next) {
		Set<String> removed = new TreeSet<>(before.keySet());
		removed.removeAll(after.keySet());
		Map<String, Double> changed = new LinkedHashMap<>();
		after.forEach((resource, load) -> {
			if (!load.equals(before.get(resource))) {
				changed.put(next.resource(queue, resource, this.sampler), load);
			}
		});
		return (builder) -> {
			removed.forEach((resource) -> builder
				.noThreshold(PropertyKey.find(resource, this.sampler.resources()).orElse(resource)));
			changed.forEach(builder::threshold);
		};
	}

}
