<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.lineagesink</groupId>
    <artifactId>lineage-sink-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>lineage-it</artifactId>
  <packaging>pom</packaging>
  <name>lineage-sink: integration tests</name>

  <modules>
    <module>testkit</module>
    <module>sql</module>
    <module>adoption</module>
    <module>bench</module>
    <module>minicluster</module>
    <module>services</module>
    <module>cli</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>
</project>
