package io.github.backpressure.bench.clients;

import java.io.IOException;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;

import io.github.backpressure.bench.harness.Work;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http2.Http2Protocol;

/** Answers {@code /bytes/N} with so many bytes, in HTTP/1.1 or HTTP/2, on loopback. */
final class ByteServer implements AutoCloseable {

	/** More than any executor here runs at once. */
	private static final int CALLERS = 2000;

	/** A field, since a logger that nothing refers to forgets its level. */
	private final Logger log = Logger.getLogger("org.apache");

	private final Tomcat tomcat = new Tomcat();

	ByteServer(Path directory) throws LifecycleException {
		this.log.setLevel(Level.OFF);
		Http2Protocol http2 = new Http2Protocol();
		http2.setMaxConcurrentStreams(CALLERS);
		http2.setMaxConcurrentStreamExecution(CALLERS);
		this.tomcat.setBaseDir(directory.toString());
		this.tomcat.setPort(0);
		this.tomcat.getConnector().addUpgradeProtocol(http2);
		this.tomcat.getConnector().setProperty("address", "127.0.0.1");
		this.tomcat.getConnector().setProperty("maxThreads", Integer.toString(CALLERS));
		this.tomcat.getConnector().setProperty("acceptCount", Integer.toString(CALLERS));
		Tomcat.addServlet(this.tomcat.addContext("", null), "bytes", new Bytes()).addMapping("/bytes/*");
		this.tomcat.start();
	}

	String url() {
		return "http://127.0.0.1:" + this.tomcat.getConnector().getLocalPort();
	}

	@Override
	public void close() throws LifecycleException {
		this.tomcat.stop();
		this.tomcat.destroy();
	}

	@SuppressWarnings("serial")
	private static final class Bytes extends HttpServlet {

		private static final byte[] PIECE = new byte[64 * 1024];

		@Override
		protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
			int bytes = Integer.parseInt(request.getPathInfo().substring(1));
			Work.pause(Call.MILLIS);
			response.setContentType("application/octet-stream");
			response.setContentLength(bytes);
			for (int left = bytes; left > 0; left -= PIECE.length) {
				response.getOutputStream().write(PIECE, 0, Math.min(left, PIECE.length));
			}
		}

	}

}
