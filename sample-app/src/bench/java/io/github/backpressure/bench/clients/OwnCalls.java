package io.github.backpressure.bench.clients;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.nio.charset.StandardCharsets;

import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import de.bwaldvogel.mongo.MongoServer;
import de.bwaldvogel.mongo.backend.memory.MemoryBackend;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import okhttp3.Protocol;
import org.bson.Document;
import org.bson.types.Binary;
import redis.clients.jedis.ConnectionPoolConfig;

import org.springframework.core.env.Environment;
import org.springframework.mail.SimpleMailMessage;
import org.springframework.mail.javamail.JavaMailSenderImpl;

/**
 * Calls through the clients that the application makes itself. They and their servers
 * live as long as the JVM.
 */
final class OwnCalls {

	private static final String LOOPBACK = "127.0.0.1";

	private static final byte[] KEY = "value".getBytes(StandardCharsets.US_ASCII);

	private static final int LARGE_POOL = 100;

	private OwnCalls() {
	}

	static Call create(Client client, Trial trial, Environment properties) throws IOException {
		HttpCalls http = new HttpCalls(properties.getRequiredProperty("server.url"));
		return switch (client) {
			case JDK -> http.jdk(HttpClient.Version.HTTP_1_1);
			case JDK_STREAM -> http.jdkStream();
			case JDK_HTTP2 -> http.jdk(HttpClient.Version.HTTP_2);
			case OKHTTP -> http.okHttp(Protocol.HTTP_1_1);
			case OKHTTP_HTTP2 -> http.okHttp(Protocol.H2_PRIOR_KNOWLEDGE);
			case APACHE -> http.apache(0, trial == Trial.LEASE);
			case APACHE_LARGE_POOL -> http.apache(LARGE_POOL, false);
			case FEIGN -> http.feign();
			case AWS -> http.aws();
			case AWS_ASYNC -> http.awsAsync();
			case JAVAMAIL -> mail(properties.getRequiredProperty("spring.mail.port", int.class));
			case JEDIS -> jedis(redisPort(properties), ConnectionPoolConfig.DEFAULT_MAX_TOTAL);
			case JEDIS_LARGE_POOL -> jedis(redisPort(properties), LARGE_POOL);
			case LETTUCE -> lettuce(redisPort(properties));
			case MONGODB -> mongoDb();
			case GRPC -> new GrpcCall();
			default -> throw new IllegalArgumentException("Boot makes " + client);
		};
	}

	/** A mail has no answer, so this returns what it sent. */
	private static Call mail(int port) {
		JavaMailSenderImpl sender = new JavaMailSenderImpl();
		sender.setHost(LOOPBACK);
		sender.setPort(port);
		// Without these two, JavaMail looks up the machine's name.
		sender.getJavaMailProperties().put("mail.smtp.localhost", "localhost");
		sender.getJavaMailProperties().put("mail.from", "billing@shop.test");
		return (bytes) -> {
			SimpleMailMessage mail = new SimpleMailMessage();
			String text = "x".repeat(bytes);
			mail.setTo("customer+" + Call.MILLIS + "@customers.test");
			mail.setText(text);
			sender.send(mail);
			return text.getBytes(StandardCharsets.US_ASCII);
		};
	}

	private static int redisPort(Environment properties) throws IOException {
		return new SlowLink(properties.getRequiredProperty("redis.port", int.class)).port();
	}

	private static Call jedis(int port, int connections) {
		ConnectionPoolConfig pool = new ConnectionPoolConfig();
		pool.setMaxTotal(connections);
		pool.setMaxIdle(connections);
		redis.clients.jedis.RedisClient jedis = redis.clients.jedis.RedisClient.builder()
			.hostAndPort(LOOPBACK, port)
			.poolConfig(pool)
			.build();
		jedis.set(KEY, new byte[Call.USUAL_BYTES]);
		return (bytes) -> jedis.get(KEY);
	}

	private static Call lettuce(int port) {
		RedisCommands<byte[], byte[]> redis = RedisClient.create(RedisURI.create(LOOPBACK, port))
			.connect(ByteArrayCodec.INSTANCE)
			.sync();
		redis.set(KEY, new byte[Call.USUAL_BYTES]);
		return (bytes) -> redis.get(KEY);
	}

	/** MongoDB's own driver, against a stand-in that speaks its protocol. */
	private static Call mongoDb() throws IOException {
		MongoServer server = new MongoServer(new MemoryBackend());
		server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
		int port = new SlowLink(server.getLocalAddress().getPort()).port();
		MongoCollection<Document> values = MongoClients.create("mongodb://" + LOOPBACK + ":" + port)
			.getDatabase("bench")
			.getCollection("values");
		values.insertOne(new Document("value", new byte[Call.USUAL_BYTES]));
		return (bytes) -> values.find().first().get("value", Binary.class).getData();
	}

}
