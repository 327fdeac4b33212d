<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
	xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>io.github.backpressure</groupId>
		<artifactId>backpressure-parent</artifactId>
		<version>0.3.0</version>
	</parent>

	<artifactId>backpressure-spring-boot-starter</artifactId>
	<name>Backpressure starter</name>
	<description>Starter for bounded, resource-aware executors, with Actuator and Prometheus</description>

	<dependencies>
		<dependency>
			<groupId>io.github.backpressure</groupId>
			<artifactId>backpressure-spring-boot-autoconfigure</artifactId>
			<version>${project.version}</version>
		</dependency>
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-starter-actuator</artifactId>
		</dependency>
		<dependency>
			<groupId>io.micrometer</groupId>
			<artifactId>micrometer-registry-prometheus</artifactId>
		</dependency>
		<dependency>
			<groupId>io.micrometer</groupId>
			<artifactId>context-propagation</artifactId>
		</dependency>
	</dependencies>

	<build>
		<plugins>
			<plugin>
				<groupId>io.spring.javaformat</groupId>
				<artifactId>spring-javaformat-maven-plugin</artifactId>
				<configuration>
					<testSourceDirectories>
						<directory>${project.basedir}/src/it/consumer/src/main/java</directory>
						<directory>${project.basedir}/src/it/consumer/src/test/java</directory>
					</testSourceDirectories>
				</configuration>
			</plugin>
		</plugins>
	</build>

</project>
