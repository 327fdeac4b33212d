package io.github.backpressure.bench.real.mail;

import java.util.concurrent.CompletableFuture;

import io.github.backpressure.bench.harness.BenchApplication;

import org.springframework.core.io.ByteArrayResource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.mail.javamail.JavaMailSender;
import org.springframework.mail.javamail.MimeMessageHelper;
import org.springframework.scheduling.annotation.Async;

/** Mails an invoice through Boot's JavaMailSender, and records that it did. */
@Async(BenchApplication.EXECUTOR)
public class MailJobs {

	private final JavaMailSender sender;

	private final JdbcClient jdbc;

	MailJobs(JavaMailSender sender, JdbcClient jdbc) {
		this.sender = sender;
		this.jdbc = jdbc;
	}

	public CompletableFuture<?> sendInvoice(int kilobytes, int latencyMillis) {
		this.sender.send((message) -> {
			MimeMessageHelper mail = new MimeMessageHelper(message, true, "UTF-8");
			mail.setFrom("billing@shop.test");
			mail.setTo("customer+" + latencyMillis + "@customers.test");
			mail.setSubject("Your invoice");
			mail.setText("Thank you for your order.", "<p>Thank you for your order.</p>");
			mail.addAttachment("invoice.pdf", new ByteArrayResource(new byte[kilobytes * 1024]), "application/pdf");
		});
		this.jdbc.sql("insert into totals values ('mail', ?)").param(kilobytes).update();
		return CompletableFuture.completedFuture(kilobytes);
	}

}
