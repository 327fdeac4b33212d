<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
	xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>io.github.backpressure</groupId>
		<artifactId>backpressure-parent</artifactId>
		<version>0.1.0</version>
	</parent>

	<artifactId>sample-app</artifactId>
	<name>Backpressure sample</name>
	<description>A small service that shows the starter at work, and the benchmarks</description>

	<properties>
		<benchSourceDirectory>${project.basedir}/src/bench/java</benchSourceDirectory>
		<jmh.version>1.37</jmh.version>
	</properties>

	<dependencies>
		<dependency>
			<groupId>io.github.backpressure</groupId>
			<artifactId>backpressure-spring-boot-starter</artifactId>
			<version>${project.version}</version>
		</dependency>
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-starter-webmvc</artifactId>
		</dependency>
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-starter-test</artifactId>
			<scope>test</scope>
		</dependency>
	</dependencies>

	<build>
		<plugins>
			<plugin>
				<groupId>io.spring.javaformat</groupId>
				<artifactId>spring-javaformat-maven-plugin</artifactId>
				<configuration>
					<testSourceDirectories>
						<directory>${project.build.testSourceDirectory}</directory>
						<directory>${benchSourceDirectory}</directory>
					</testSourceDirectories>
				</configuration>
			</plugin>
		</plugins>
	</build>

	<profiles>
		<profile>
			<!-- Compiles the benchmarks, apart from the sample and its tests, and writes target/bench.classpath. -->
			<id>bench</id>
			<dependencies>
				<dependency>
					<groupId>org.openjdk.jmh</groupId>
					<artifactId>jmh-core</artifactId>
					<version>${jmh.version}</version>
					<scope>test</scope>
				</dependency>
				<dependency>
					<groupId>org.jboss.threads</groupId>
					<artifactId>jboss-threads</artifactId>
					<version>3.9.1</version>
					<scope>test</scope>
				</dependency>
				<dependency>
					<groupId>io.github.resilience4j</groupId>
					<artifactId>resilience4j-bulkhead</artifactId>
					<version>2.3.0</version>
					<scope>test</scope>
				</dependency>
				<dependency>
					<groupId>com.netflix.concurrency-limits</groupId>
					<artifactId>concurrency-limits-core</artifactId>
					<version>0.5.4</version>
					<scope>test</scope>
				</dependency>
				<dependency>
					<groupId>org.jfree</groupId>
					<artifactId>jfreechart</artifactId>
					<version>1.5.6</version>
					<scope>test</scope>
				</dependency>
			</dependencies>
			<build>
				<plugins>
					<plugin>
						<artifactId>maven-compiler-plugin</artifactId>
						<executions>
							<execution>
								<id>bench</id>
								<goals>
									<goal>testCompile</goal>
								</goals>
								<configuration>
									<compileSourceRoots>
										<root>${benchSourceDirectory}</root>
									</compileSourceRoots>
									<outputDirectory>${project.build.directory}/bench-classes</outputDirectory>
									<generatedTestSourcesDirectory>${project.build.directory}/generated-bench-sources</generatedTestSourcesDirectory>
									<annotationProcessorPaths combine.children="append">
										<path>
											<groupId>org.openjdk.jmh</groupId>
											<artifactId>jmh-generator-annprocess</artifactId>
											<version>${jmh.version}</version>
										</path>
									</annotationProcessorPaths>
								</configuration>
							</execution>
						</executions>
					</plugin>
					<plugin>
						<artifactId>maven-antrun-plugin</artifactId>
						<executions>
							<execution>
								<id>bench-classpath</id>
								<phase>test-compile</phase>
								<goals>
									<goal>run</goal>
								</goals>
								<configuration>
									<target>
										<pathconvert property="benchClasspath">
											<path location="${project.build.directory}/bench-classes"/>
											<path refid="maven.test.classpath"/>
										</pathconvert>
										<echo file="${project.build.directory}/bench.classpath" message="${benchClasspath}"/>
									</target>
								</configuration>
							</execution>
						</executions>
					</plugin>
				</plugins>
			</build>
		</profile>
		<profile>
			<!-- With bench: runs the suite. It runs in Maven's JVM to see the -D options, and measures in others. -->
			<id>measure</id>
			<build>
				<plugins>
					<plugin>
						<artifactId>maven-dependency-plugin</artifactId>
						<executions>
							<execution>
								<phase>test-compile</phase>
								<goals>
									<goal>build-classpath</goal>
								</goals>
								<configuration>
									<outputProperty>benchDependencies</outputProperty>
								</configuration>
							</execution>
						</executions>
					</plugin>
					<plugin>
						<groupId>org.codehaus.mojo</groupId>
						<artifactId>exec-maven-plugin</artifactId>
						<version>3.6.4</version>
						<executions>
							<execution>
								<phase>test-compile</phase>
								<goals>
									<goal>java</goal>
								</goals>
								<configuration>
									<mainClass>io.github.backpressure.bench.Suite</mainClass>
									<classpathScope>test</classpathScope>
									<cleanupDaemonThreads>false</cleanupDaemonThreads>
									<additionalClasspathElements>
										<element>${project.build.directory}/bench-classes</element>
									</additionalClasspathElements>
									<systemProperties>
										<systemProperty>
											<key>java.class.path</key>
											<value>${project.build.directory}/bench-classes${path.separator}${benchDependencies}</value>
										</systemProperty>
									</systemProperties>
								</configuration>
							</execution>
						</executions>
					</plugin>
				</plugins>
			</build>
		</profile>
		<profile>
			<id>lint</id>
			<build>
				<plugins>
					<plugin>
						<artifactId>maven-compiler-plugin</artifactId>
						<executions>
							<execution>
								<id>bench</id>
								<configuration>
									<compilerArgs>
										<arg>-XDcompilePolicy=simple</arg>
										<arg>--should-stop=ifError=FLOW</arg>
										<!-- As for tests. JMH, too, sets fields after construction. -->
										<arg>${error-prone.flags} -Xep:NullAway:OFF -Xep:FutureReturnValueIgnored:OFF</arg>
									</compilerArgs>
								</configuration>
							</execution>
						</executions>
					</plugin>
				</plugins>
			</build>
		</profile>
	</profiles>

</project>
