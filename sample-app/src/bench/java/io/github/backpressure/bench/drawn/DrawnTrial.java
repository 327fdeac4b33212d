package io.github.backpressure.bench.drawn;

import java.util.List;

import org.springframework.context.ApplicationContext;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Conditions;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Peers;
import io.github.backpressure.bench.harness.Progress;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Subject;
import io.github.backpressure.bench.harness.Warmth;
import io.github.backpressure.bench.harness.Work;

/**
 * A draw with its number of jobs settled, which runs on any subject in a JVM of its own.
 *
 * @param draw the parameters
 * @param count the number from which {@link JobList} lays out the jobs
 * @param limitSeconds when a batch is cut off that has no leader to keep up with
 * @param options how to run it
 */
record DrawnTrial(Draw draw, int count, double limitSeconds, Options options) {

	private static final int MAX_JOBS = 40_000;

	/**
	 * Returns a trial for which the best pool needs about 3 s, or the time of 3.5 jobs.
	 * @param patience the limit of a batch, as a multiple of that time
	 */
	static DrawnTrial sized(Draw draw, int patience, Options options) {
		double seconds = Math.max(3, 3.5 * draw.waits() * draw.waitMillis() / 1000);
		int fits = 1;
		int tooMany = MAX_JOBS;
		while (tooMany > 1.1 * fits + 1) {
			int middle = (int) Math.ceil(Math.sqrt((double) fits * tooMany));
			if (bestSeconds(draw, middle, options) <= seconds) {
				fits = middle;
			}
			else {
				tooMany = Math.min(middle, tooMany - 1);
			}
		}
		int count = (int) Math.ceil(fits * options.scale());
		return new DrawnTrial(draw, count, patience * Math.max(3, bestSeconds(draw, count, options)), options);
	}

	private static double bestSeconds(Draw draw, int count, Options options) {
		return PoolModel.best(draw, JobList.of(draw, count, options)).seconds();
	}

	List<Job> jobs() {
		return JobList.of(this.draw, this.count, this.options);
	}

	PoolModel bestPool() {
		return PoolModel.best(this.draw, jobs());
	}

	Result run(Subject subject) {
		return run(subject, this.limitSeconds);
	}

	Result run(Subject subject, double cutOffSeconds) {
		return fork(subject, cutOffSeconds, 0, jobs().size());
	}

	/**
	 * Runs the part on which Boot's default is judged. Eight threads may need minutes for
	 * all jobs, so they get about 6 s of them, around the point where they hold most.
	 */
	Result runAtBootsPeak(Subject subject) {
		List<Job> jobs = jobs();
		PoolModel boot = PoolModel.of(this.draw, jobs, Subject.BOOT_DEFAULT.size());
		int reach = (int) Math.max(4 * boot.threads(), jobs.size() * 3 / boot.seconds());
		return fork(subject, this.limitSeconds, Math.max(0, boot.peakIndex() - reach),
				Math.min(jobs.size(), boot.peakIndex() + reach));
	}

	private Result fork(Subject subject, double cutOffSeconds, int from, int to) {
		return new Fork(this.options).heap(this.draw.heapMegabytes())
			.subject(subject)
			.cutOff(Warmth.totalSeconds(this.limitSeconds, cutOffSeconds, this.options))
			.run("draw " + this.draw.number() + " " + subject, DrawnTrial.class, this.draw.number(), this.count,
					subject, cutOffSeconds, from, to, this.limitSeconds);
	}

	public static void main(String[] args) {
		Fork.measure(() -> {
			Options options = Options.fromSystemProperties();
			DrawnTrial trial = new DrawnTrial(Draw.of(Integer.parseInt(args[0]), options), Integer.parseInt(args[1]),
					Double.parseDouble(args[6]), options);
			List<Job> jobs = trial.jobs().subList(Integer.parseInt(args[4]), Integer.parseInt(args[5]));
			return trial.measure(jobs, Subject.parse(args[2]), Double.parseDouble(args[3]));
		});
	}

	private Result measure(List<Job> jobs, Subject subject, double cutOffSeconds) {
		// Has the arithmetic compiled before the clock starts. The executor stays cold.
		Work.millisPerUnit();
		ApplicationContext context = new BenchApplication(subject, DrawnJobs.class)
			.capacity(Math.max(Peers.CAPACITY, jobs.size()))
			.start();
		DrawnJobs bean = context.getBean(DrawnJobs.class);
		return new Conditions(subject, this.draw.live(), this.options).during(context,
				() -> Warmth.measure(this.limitSeconds, cutOffSeconds, this.options,
						() -> Progress.timed(jobs, (job) -> switch (job.kind()) {
							case COMPUTE -> bean.compute(job);
							case WORK -> bean.work(this.draw, job);
							case HOLD -> bean.hold(this.draw, job);
						})));
	}

}
