<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
	xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>org.springframework.boot</groupId>
		<artifactId>spring-boot-starter-parent</artifactId>
		<version>4.2.0</version>
		<relativePath/>
	</parent>

	<groupId>io.github.backpressure</groupId>
	<artifactId>backpressure-parent</artifactId>
	<version>0.3.0</version>
	<packaging>pom</packaging>
	<name>Backpressure</name>
	<description>Bounded, resource-aware executors and typed channels for Spring Boot</description>

	<modules>
		<module>backpressure-spring-boot-autoconfigure</module>
		<module>backpressure-spring-boot-starter</module>
		<module>sample-app</module>
	</modules>

	<properties>
		<java.version>17</java.version>
		<archunit.version>1.5.1</archunit.version>
		<error-prone.version>2.42.0</error-prone.version>
		<fastcsv.version>4.1.0</fastcsv.version>
		<guava.version>33.8.0-jre</guava.version>
		<jctools.version>4.0.7</jctools.version>
		<nullaway.version>0.14.4</nullaway.version>
		<uplot.version>1.6.30</uplot.version>
		<!-- Lets spring-boot:run pass over the library modules; the sample switches it back on. -->
		<spring-boot.run.skip>true</spring-boot.run.skip>
		<!-- ThreadPriorityCheck forbids Thread.yield, which an engine that schedules threads needs. -->
		<error-prone.flags>-Xplugin:ErrorProne -Xep:ThreadPriorityCheck:OFF -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/target/.*</error-prone.flags>
	</properties>

	<build>
		<pluginManagement>
			<plugins>
				<plugin>
					<groupId>io.spring.javaformat</groupId>
					<artifactId>spring-javaformat-maven-plugin</artifactId>
					<version>0.0.48</version>
				</plugin>
				<plugin>
					<artifactId>maven-surefire-plugin</artifactId>
					<configuration>
						<redirectTestOutputToFile>true</redirectTestOutputToFile>
						<systemPropertyVariables>
							<junit.jupiter.execution.timeout.default>2m</junit.jupiter.execution.timeout.default>
						</systemPropertyVariables>
					</configuration>
				</plugin>
			</plugins>
		</pluginManagement>
		<plugins>
			<plugin>
				<groupId>io.spring.javaformat</groupId>
				<artifactId>spring-javaformat-maven-plugin</artifactId>
			</plugin>
		</plugins>
	</build>

	<profiles>
		<profile>
			<!-- The formatter check and Error Prone on all code, and NullAway on the source. -->
			<id>lint</id>
			<properties>
				<maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
			</properties>
			<build>
				<plugins>
					<plugin>
						<groupId>io.spring.javaformat</groupId>
						<artifactId>spring-javaformat-maven-plugin</artifactId>
						<executions>
							<execution>
								<phase>validate</phase>
								<goals>
									<goal>validate</goal>
								</goals>
							</execution>
						</executions>
					</plugin>
					<plugin>
						<artifactId>maven-compiler-plugin</artifactId>
						<configuration>
							<showWarnings>true</showWarnings>
							<annotationProcessorPaths combine.children="append">
								<path>
									<groupId>com.google.errorprone</groupId>
									<artifactId>error_prone_core</artifactId>
									<version>${error-prone.version}</version>
								</path>
								<path>
									<groupId>com.uber.nullaway</groupId>
									<artifactId>nullaway</artifactId>
									<version>${nullaway.version}</version>
								</path>
							</annotationProcessorPaths>
						</configuration>
						<executions>
							<execution>
								<id>default-compile</id>
								<configuration>
									<compilerArgs combine.children="append">
										<arg>-XDcompilePolicy=simple</arg>
										<arg>--should-stop=ifError=FLOW</arg>
										<arg>${error-prone.flags} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.github.backpressure</arg>
									</compilerArgs>
								</configuration>
							</execution>
							<execution>
								<id>default-testCompile</id>
								<configuration>
									<compilerArgs>
										<arg>-XDcompilePolicy=simple</arg>
										<arg>--should-stop=ifError=FLOW</arg>
										<!-- Tests fill queues with tasks whose futures are beside the point. -->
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
