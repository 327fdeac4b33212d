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

</project>
