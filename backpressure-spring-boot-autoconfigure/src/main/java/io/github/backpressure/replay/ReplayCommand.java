package io.github.backpressure.replay;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.internal.support.Loads;
import org.jspecify.annotations.Nullable;

/** The command line, which needs no other jar on the class path. */
final class ReplayCommand {

	private static final String USAGE = """
			Usage: java -cp <jar> io.github.backpressure.replay.Replay <recording.jfr> [options]

			Runs a recording's tasks through a strategy. What is not set stays as recorded.

			  --queue <name>                 the queue, if the recording has several
			  --strategy <name>              %s, or the class of a factory
			  --threshold <resource>=<load>  as in cpu=0.8, heap=70%% or db=none; repeatable
			  --min-concurrency <n>
			  --max-concurrency <n>
			  --plot <file.svg>              by default the recording's path with .svg added
			""".formatted(String.join(", ", ConstraintStrategies.builtIn().keySet()));

	private final PrintStream out;

	private final PrintStream err;

	private final ReplayPlan plan = new ReplayPlan();

	private final List<Path> files = new ArrayList<>();

	private @Nullable Path plot;

	ReplayCommand(PrintStream out, PrintStream err) {
		this.out = out;
		this.err = err;
	}

	/** Returns the exit code: 1 for a problem with a file, 2 for one with an argument. */
	int run(List<String> arguments) {
		if (arguments.contains("--help") || arguments.contains("-h")) {
			this.out.print(USAGE);
			return 0;
		}
		try {
			parse(new ArrayDeque<>(arguments));
			replay(this.files.get(0));
			return 0;
		}
		catch (IOException | IllegalArgumentException ex) {
			this.err.println("replay: " + Loads.oneLine(String.valueOf(ex.getMessage())));
			return (ex instanceof IOException) ? 1 : 2;
		}
	}

	private void replay(Path recording) throws IOException {
		Recording content = new RecordingReader(recording, RecordingReader.MAX_EVENTS).read();
		Path plot = (this.plot != null) ? this.plot : Path.of(recording + ".svg");
		if (Files.exists(plot) && Files.isSameFile(plot, recording)) {
			throw new IllegalArgumentException("--plot would overwrite the recording");
		}
		ReplayReport report = this.plan.run(content);
		this.out.println(report);
		try {
			Files.writeString(plot, report.toSvg());
		}
		catch (IOException ex) {
			throw new IOException("cannot write the plot (" + ex + "); choose another file with --plot", ex);
		}
		this.out.println("Plot: " + plot);
	}

	private void parse(Deque<String> arguments) {
		while (!arguments.isEmpty()) {
			String argument = arguments.remove();
			if (!argument.startsWith("--")) {
				this.files.add(Path.of(argument));
				continue;
			}
			String[] option = argument.split("=", 2);
			String value = (option.length == 2) ? option[1] : arguments.poll();
			if (value == null || value.startsWith("--")) {
				throw new IllegalArgumentException(option[0] + " needs a value; see --help");
			}
			set(option[0], value);
		}
		if (this.files.size() != 1) {
			throw new IllegalArgumentException("expected one recording, but got " + this.files + "; see --help");
		}
	}

	private void set(String option, String value) {
		switch (option) {
			case "--plot" -> this.plot = Path.of(value);
			case "--queue" -> this.plan.queue = value;
			case "--strategy" -> setStrategy(value);
			case "--threshold" -> this.plan.changes.add(threshold(value));
			case "--min-concurrency" ->
				this.plan.changes.add((settings) -> settings.minConcurrency(number(option, value)));
			case "--max-concurrency" ->
				this.plan.changes.add((settings) -> settings.maxConcurrency(number(option, value)));
			default -> throw new IllegalArgumentException(option + " is not an option; see --help");
		}
	}

	private void setStrategy(String name) {
		ConstraintStrategyFactory builtIn = ConstraintStrategies.builtIn().get(Loads.name(name));
		this.plan.strategy = (builtIn != null) ? builtIn : instantiate(name);
		this.plan.strategyName = name.substring(name.lastIndexOf('.') + 1);
	}

	private static ConstraintStrategyFactory instantiate(String className) {
		try {
			return Class.forName(className).asSubclass(ConstraintStrategyFactory.class).getConstructor().newInstance();
		}
		catch (ReflectiveOperationException | ClassCastException | LinkageError ex) {
			throw new IllegalArgumentException("--strategy is none of " + ConstraintStrategies.builtIn().keySet()
					+ ", nor a ConstraintStrategyFactory with a public constructor without parameters (" + ex + ")",
					ex);
		}
	}

	private static Consumer<QueueSettings.Builder> threshold(String setting) {
		String[] parts = setting.split("=", 2);
		if (parts.length < 2) {
			throw new IllegalArgumentException(
					"--threshold needs a resource and a load, as in cpu=0.8, not " + setting);
		}
		String resource = Loads.name(parts[0]);
		if (parts[1].strip().equalsIgnoreCase("none")) {
			return (settings) -> settings.noThreshold(resource);
		}
		double load = Loads.parse(parts[1]);
		return (settings) -> settings.threshold(resource, load);
	}

	private static int number(String option, String value) {
		try {
			return Integer.parseInt(value.strip());
		}
		catch (NumberFormatException ex) {
			throw new IllegalArgumentException(option + " needs a whole number, not " + value, ex);
		}
	}

}
