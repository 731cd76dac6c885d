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
    <module>minicluster</module>
    <module>adoption</module>
    <module>versions</module>
    <module>bench</module>
    <!-- The tests are in suites. Each other module is a class path for the processes they start. -->
    <module>services/servers</module>
    <module>services/hive-server</module>
    <module>services/jobs</module>
    <module>services/suites</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <hive.version>2.3.10</hive.version>
    <flink.kafka.version>5.0.0-2.1</flink.kafka.version>
    <classpath.scope>runtime</classpath.scope>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <configuration>
            <skipIfEmpty>true</skipIfEmpty>
          </configuration>
        </plugin>
        <!-- A module that names this plugin leaves its class path for other processes. -->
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
                <includeScope>${classpath.scope}</includeScope>
                <excludeTypes>pom</excludeTypes>
                <outputFile>${project.build.directory}/classpath.txt</outputFile>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
