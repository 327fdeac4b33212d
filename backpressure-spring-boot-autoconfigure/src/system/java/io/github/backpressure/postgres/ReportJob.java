package io.github.backpressure.postgres;

import java.time.Instant;

import io.github.backpressure.async.TaskRefusedException;
import org.quartz.Job;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.SchedulerException;
import org.quartz.TriggerBuilder;

class ReportJob implements Job {

	private final Reports reports;

	ReportJob(Reports reports) {
		this.reports = reports;
	}

	@Override
	public void execute(JobExecutionContext context) throws JobExecutionException {
		try {
			this.reports.build(context.getMergedJobDataMap().getLong("id"));
		}
		catch (TaskRefusedException refused) {
			fireAgain(context);
		}
	}

	private void fireAgain(JobExecutionContext context) throws JobExecutionException {
		var later = TriggerBuilder.newTrigger().startAt(Instant.now().plusSeconds(1));
		try {
			context.getScheduler().scheduleJob(later.forJob(context.getJobDetail()).build());
		}
		catch (SchedulerException ex) {
			throw new JobExecutionException(ex);
		}
	}

}
