<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.lineagesink</groupId>
    <artifactId>lineage-it</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>lineage-it-services</artifactId>
  <packaging>pom</packaging>
  <name>lineage-sink: real services</name>

  <!-- The tests are in suites. Each other module is a class path for the processes they start. -->
  <modules>
    <module>rest-server</module>
    <module>hive-server</module>
    <module>kafka-server</module>
    <module>flink-1.20</module>
    <module>flink-2.0</module>
    <module>flink-2.1</module>
    <module>jobs</module>
    <module>suites</module>
  </modules>

  <properties>
    <hive.version>2.3.10</hive.version>
    <flink.kafka.version>5.0.0-2.1</flink.kafka.version>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>class-path</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <excludeTypes>pom</excludeTypes>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
