package io.lineagesink.services.kill;

import io.lineagesink.services.process.Build;
import io.lineagesink.services.process.Child;
import io.lineagesink.services.process.Ports;
import io.lineagesink.services.process.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A Kafka broker in its own process, with one topic that gets lines of "id,data" without pause. */
final class Topic implements AutoCloseable {
  private static final String NAME = "events";
  private static final int PARTITIONS = 3;
  private static final int BATCH = 6;
  private static final String CONFIG =
      """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
      controller.quorum.voters=1@%2$s
      controller.listener.names=CONTROLLER
      log.dirs=kafka-data
      offsets.topic.replication.factor=1
      broker.session.timeout.ms=120000
      num.network.threads=1
      num.io.threads=2
      """;

  private final String address;
  private final Child broker;
  private final KafkaProducer<String, String> producer;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final ScheduledFuture<?> feed;
  private final AtomicLong sent = new AtomicLong();

  Topic(Path directory, long seed) throws Exception {
    int port = Ports.free();
    address = Ports.HOST + ":" + port;
    String config = directory.resolve("kafka.properties").toString();
    Files.writeString(Path.of(config), CONFIG.formatted(address, Ports.HOST + ":" + Ports.free()));
    String classPath = Build.classPath("servers");
    Path log = directory.resolve("kafka.log");
    String id = "--cluster-id=" + Uuid.randomUuid();
    Child.java(log, classPath, "kafka.tools.StorageTool", "format", id, "--config", config)
        .awaitSuccess();
    broker = Child.java(log, classPath, "kafka.Kafka", config);
    broker.awaitPort(port);
    try (Admin admin = Admin.create(clientConfig())) {
      admin.createTopics(List.of(new NewTopic(NAME, PARTITIONS, (short) 1))).all().get();
    }
    producer = new KafkaProducer<>(clientConfig(), new StringSerializer(), new StringSerializer());
    Random random = new Random(seed);
    feed = timer.scheduleWithFixedDelay(() -> sendBatch(random), 0, 500, TimeUnit.MILLISECONDS);
  }

  String address() {
    return address;
  }

  /** The ID of the next line. */
  long nextId() {
    return sent.get();
  }

  /** Ends the feed, and reads the whole topic back from the broker. */
  List<String> finish() throws Exception {
    if (feed.isDone()) {
      feed.get();
    }
    timer.shutdown();
    Wait.until("the feed has ended", timer::isTerminated);
    producer.flush();
    List<TopicPartition> partitions =
        IntStream.range(0, PARTITIONS).mapToObj(n -> new TopicPartition(NAME, n)).toList();
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(clientConfig(), new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      long size = consumer.endOffsets(partitions).values().stream().mapToLong(n -> n).sum();
      List<String> lines = new ArrayList<>();
      Wait.until(
          "the topic is read",
          () -> {
            consumer.poll(Duration.ofSeconds(1)).forEach(record -> lines.add(record.value()));
            return lines.size() == size;
          });
      return lines;
    }
  }

  // finish() reads the topic itself, so a line that the broker did not take is not expected.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void sendBatch(Random random) {
    for (int i = 0; i < BATCH; i++) {
      long id = sent.getAndIncrement();
      String line = id + "," + Long.toHexString(random.nextLong());
      producer.send(new ProducerRecord<>(NAME, (int) (id % PARTITIONS), null, line));
    }
  }

  private Map<String, Object> clientConfig() {
    return Map.of("bootstrap.servers", address, "enable.metrics.push", "false");
  }

  @Override
  public void close() {
    timer.shutdownNow();
    producer.close(Duration.ZERO);
    broker.close();
  }
}
