package io.lineagesink.services.process;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** SeaweedFS as an S3 server on loopback ports, with one bucket. */
public final class SeaweedFs implements AutoCloseable {
  public static final String BUCKET = "lake";

  private static final String KEY = "dummy";
  private static final String REGION = "us-east-1";
  private static final String IDENTITIES =
      """
      {"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
        "credentials": [{"accessKey": "dummy", "secretKey": "dummy"}]}]}
      """;

  private final int port = Ports.free();
  private final Child server;

  public SeaweedFs() throws Exception {
    Path directory = Build.workDirectory("seaweedfs");
    Files.writeString(directory.resolve("s3.json"), IDENTITIES);
    List<String> command = new ArrayList<>();
    command.add(Build.program("LINEAGE_WEED").toString());
    command.addAll(List.of("server", "-dir=.", "-ip=" + Ports.HOST, "-ip.bind=" + Ports.HOST));
    command.addAll(List.of("-master.telemetry=false", "-master.volumeSizeLimitMB=16"));
    command.addAll(List.of("-volume.max=32", "-volume.minFreeSpace=100MiB"));
    command.addAll(List.of("-master.raftHashicorp", "-master.electionTimeout=1s"));
    command.addAll(List.of("-s3", "-s3.config=s3.json", "-s3.port=" + port, "-s3.port.iceberg=0"));
    command.addAll(List.of("-s3.ip.bind=" + Ports.HOST, "-s3.port.grpc=" + Ports.free()));
    command.addAll(List.of("-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"));
    for (String part : List.of("master", "volume", "filer")) {
      command.add("-" + part + ".port=" + Ports.free());
      command.add("-" + part + ".port.grpc=" + Ports.free());
    }
    server =
        new Child(
            new ProcessBuilder(command).directory(directory.toFile()),
            directory.resolve("server.log"));
    server.awaitPort(port);
    try (S3Client s3 =
        S3Client.builder()
            .httpClientBuilder(ApacheHttpClient.builder())
            .endpointOverride(URI.create("http://" + Ports.HOST + ":" + port))
            .forcePathStyle(true)
            .region(Region.of(REGION))
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create(KEY, KEY)))
            .build()) {
      s3.createBucket(request -> request.bucket(BUCKET));
      server.await("SeaweedFS stores an object", () -> stores(s3));
    }
  }

  /** Everything is explicit, so that the AWS SDK looks nowhere else for a region or credentials. */
  public static Map<String, String> fileIo(String endpoint) {
    return Map.of(
        "io-impl", "org.apache.iceberg.aws.s3.S3FileIO",
        "s3.endpoint", endpoint,
        "s3.path-style-access", "true",
        "s3.access-key-id", KEY,
        "s3.secret-access-key", KEY,
        "client.region", REGION);
  }

  public int port() {
    return port;
  }

  private static boolean stores(S3Client s3) {
    try {
      s3.putObject(request -> request.bucket(BUCKET).key("ready"), RequestBody.fromString("yes"));
      return true;
    } catch (SdkException e) {
      return false;
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
