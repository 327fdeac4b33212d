package io.github.backpressure.bench.real.mail;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Executor;

import io.github.backpressure.bench.harness.Work;

/**
 * Stands in for a slow SMTP server, and discards what it gets. A mail to
 * {@code customer+250@...} takes 250 ms to be accepted.
 */
public final class SmtpServer implements AutoCloseable {

	private final ServerSocket listener = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress());

	public SmtpServer(Executor threads) throws IOException {
		threads.execute(() -> accept(threads));
	}

	/** Returns the properties that point a service here. */
	public List<String> properties() {
		return List.of("spring.mail.host=127.0.0.1", "spring.mail.port=" + this.listener.getLocalPort(),
				// Without these two, JavaMail looks up the machine's name.
				"spring.mail.properties.mail.smtp.localhost=localhost",
				"spring.mail.properties.mail.from=billing@shop.test");
	}

	private void accept(Executor threads) {
		try {
			while (true) {
				Socket client = this.listener.accept();
				threads.execute(() -> serve(client));
			}
		}
		catch (IOException ex) {
			if (!this.listener.isClosed()) {
				throw new UncheckedIOException(ex);
			}
		}
	}

	private static void serve(Socket client) {
		try (client) {
			converse(client,
					new BufferedReader(new InputStreamReader(client.getInputStream(), StandardCharsets.US_ASCII)));
		}
		catch (IOException ex) {
			// The service was cut off or ran out of memory, and its result says so.
		}
	}

	private static void converse(Socket client, BufferedReader lines) throws IOException {
		reply(client, "220 localhost");
		int millis = 0;
		for (String line = lines.readLine(); line != null; line = lines.readLine()) {
			if (line.equals("QUIT")) {
				reply(client, "221 Bye");
				return;
			}
			if (line.startsWith("RCPT")) {
				millis = Integer.parseInt(line.substring(line.indexOf('+') + 1, line.indexOf('@')));
			}
			else if (line.equals("DATA")) {
				reply(client, "354 Go ahead");
				skipMessage(lines);
				Work.pause(millis);
			}
			reply(client, "250 OK");
		}
	}

	private static void skipMessage(BufferedReader lines) throws IOException {
		String line;
		do {
			line = lines.readLine();
		}
		while (line != null && !line.equals("."));
	}

	private static void reply(Socket client, String line) throws IOException {
		client.getOutputStream().write((line + "\r\n").getBytes(StandardCharsets.US_ASCII));
	}

	@Override
	public void close() {
		try {
			this.listener.close();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
