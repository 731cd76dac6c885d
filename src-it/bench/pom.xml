<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.lineagesink</groupId>
    <artifactId>lineage-it</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>lineage-bench</artifactId>
  <name>lineage-sink: benchmarks</name>
  <description>The build compiles and checks this module; src-it/bench.sh runs it.</description>

  <dependencies>
    <dependency>
      <groupId>io.lineagesink</groupId>
      <artifactId>lineage-testkit</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The stock sink is measured at its best release. -->
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-flink-runtime-2.1</artifactId>
      <version>${iceberg.next.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-api-java-bridge</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-metrics-dropwizard</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-slf4j-impl</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-core</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
