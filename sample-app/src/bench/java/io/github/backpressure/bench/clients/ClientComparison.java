package io.github.backpressure.bench.clients;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Comparison;
import io.github.backpressure.bench.harness.Conditions;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Lineup;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Progress;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;
import io.github.backpressure.bench.harness.Subject;

import org.springframework.context.ApplicationContext;

/** One trial of one client, on ours and on Boot's default executor. */
public final class ClientComparison implements Comparison {

	private final Client client;

	private final Trial trial;

	private ClientComparison(Client client, Trial trial) {
		this.client = client;
		this.trial = trial;
	}

	public static List<Comparison> all() {
		List<Comparison> all = new ArrayList<>();
		Stream.of(Client.values()).forEach((client) -> all.add(new ClientComparison(client, Trial.CONCURRENCY)));
		Stream
			.of(Client.REST_CLIENT, Client.WEB_CLIENT, Client.JDK, Client.JDK_STREAM, Client.JDK_HTTP2, Client.OKHTTP,
					Client.APACHE, Client.FEIGN, Client.AWS)
			.forEach((client) -> all.add(new ClientComparison(client, Trial.GROWING)));
		all.add(new ClientComparison(Client.APACHE, Trial.LEASE));
		return all;
	}

	@Override
	public String name() {
		String prefix = (this.trial == Trial.CONCURRENCY) ? "client" : this.trial.name().toLowerCase(Locale.ROOT);
		return prefix + "-" + this.client.label();
	}

	@Override
	public String group() {
		return (this.trial == Trial.CONCURRENCY) ? "clients" : "client-safety";
	}

	@Override
	public boolean runsByDefault() {
		return false;
	}

	@Override
	public List<Row> run(Options options) {
		List<Series> runs = measure(List.of(Subject.OURS.toString(), Subject.BOOT_DEFAULT.toString()), options);
		return List.of(new Row(name(), this.trial.metric(), runs.get(0), runs.get(1), Row.FLOOR));
	}

	@Override
	public List<Lineup> runOnly(List<String> subjects, Options options) {
		return List.of(new Lineup(name(), List.of(this.trial.metric()), measure(subjects, options)));
	}

	private List<Series> measure(List<String> subjects, Options options) {
		try (Servers servers = new Servers()) {
			servers.startFor(this.client, options);
			return Lineup.interleave(subjects, options.runs(), (subject) -> runOnce(subject, servers, options));
		}
		catch (Exception ex) {
			throw new IllegalStateException("Could not run " + name(), ex);
		}
	}

	private Result runOnce(String subject, Servers servers, Options options) {
		Fork fork = new Fork(options).subject(Subject.parse(subject)).cutOff(options.limitSeconds());
		this.client.libraries().forEach(fork::library);
		Stream<Object> arguments = Stream.concat(Stream.of(this.client, this.trial, subject),
				servers.properties().stream());
		return fork.run(name() + " " + subject, ClientComparison.class, arguments.toArray());
	}

	public static void main(String[] args) {
		Fork.measure(() -> runHere(Client.valueOf(args[0]), Trial.valueOf(args[1]), Subject.parse(args[2]),
				Arrays.copyOfRange(args, 3, args.length)));
	}

	private static Result runHere(Client client, Trial trial, Subject subject, String[] properties) throws Exception {
		Options options = Options.fromSystemProperties();
		BenchApplication application = new BenchApplication(subject, ClientJobs.class).capacity(ClientJobs.CAPACITY)
			.agent(!client.isBoots())
			.properties(properties);
		ApplicationContext context = client.isBoots() ? application.startWeb() : application.start();
		Call call = client.isBoots() ? BootCalls.create(client, context)
				: OwnCalls.create(client, trial, context.getEnvironment());
		// Loads the client's classes, and leaves the executor cold.
		call.fetch(Call.USUAL_BYTES);
		ClientJobs jobs = context.getBean(ClientJobs.class);
		return new Conditions(subject, options.live(), options).during(context,
				() -> Progress.within(options.limitSeconds(), () -> trial.run((bytes) -> submit(jobs, call, bytes))));
	}

	private static CompletableFuture<?> submit(ClientJobs jobs, Call call, int bytes) {
		try {
			return jobs.fetch(call, bytes);
		}
		catch (Exception ex) {
			return CompletableFuture.failedFuture(ex);
		}
	}

}
