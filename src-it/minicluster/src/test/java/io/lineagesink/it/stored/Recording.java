package io.lineagesink.it.stored;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lineagesink.testkit.Feed;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.SinkKind;
import io.lineagesink.testkit.Tables;
import io.lineagesink.testkit.Warehouse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;

/** A job's state and its tables, in a directory that a zip file carries to any other machine. */
final class Recording implements AutoCloseable {
  static final Path FORMATS = Path.of("src/test/resources/formats");

  /** Stands for the directory in Flink's metadata, where a path's length is stored before it. */
  private static final String PLACEHOLDER = "/stored" + "-".repeat(153);

  private static final Pattern TIMESTAMP =
      Pattern.compile("(\"(?:timestamp|last-updated)-ms\" ?: ?)(\\d+)");

  /** The path of the state, and then a line with each table's name and metadata file. */
  private static final String INDEX = "index.txt";

  final Feed feed = new Feed();
  final Warehouse warehouse;

  private final Path temporary = Files.createTempDirectory("lineage-it");
  private final Path root =
      Files.createDirectory(
          temporary.resolve("-".repeat(PLACEHOLDER.length() - temporary.toString().length() - 1)));

  Recording() throws IOException {
    warehouse =
        Warehouse.sqlite(
            temporary,
            Map.of(
                CatalogProperties.WAREHOUSE_LOCATION,
                RelocatedFileIO.LAKE,
                CatalogProperties.FILE_IO_IMPL,
                RelocatedFileIO.class.getName(),
                RelocatedFileIO.DIRECTORY,
                root.resolve("lake").toString()));
  }

  static String fileName(Shape shape, Ending ending) {
    return (shape + "." + ending + ".zip").toLowerCase(Locale.ROOT).replace('_', '-');
  }

  JobSpec job(Shape shape) {
    return new JobSpec(SinkKind.LINEAGE, warehouse, feed, root)
        .flink("restart-strategy.type", "none")
        .customSink(events -> shape.attach(events, warehouse));
  }

  /** Writes a new file, and never replaces one. */
  void pack(Shape shape, String statePath, Path zip) throws IOException {
    Path state = Path.of(URI.create(statePath).getPath());
    List<String> index = new ArrayList<>(List.of(root.relativize(state).toString()));
    shape.tables().forEach(name -> index.add(name + " " + Tables.version(warehouse.table(name))));
    Files.write(root.resolve(INDEX), index);

    try (ZipOutputStream out =
            new ZipOutputStream(Files.newOutputStream(zip, StandardOpenOption.CREATE_NEW));
        Stream<Path> paths = Files.walk(root)) {
      for (Path file : paths.filter(Files::isRegularFile).sorted().toList()) {
        if (!file.endsWith("_metadata") || file.startsWith(state)) {
          out.putNextEntry(new ZipEntry(root.relativize(file).toString()));
          out.write(replace(Files.readAllBytes(file), root.toString(), PLACEHOLDER));
        }
      }
    }
  }

  /** Puts the tables in the catalog, and returns the path of the state. */
  String unpack(Path zip) throws IOException {
    try (ZipInputStream in = new ZipInputStream(Files.newInputStream(zip))) {
      for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
        Path file = root.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.write(file, replace(in.readAllBytes(), PLACEHOLDER, root.toString()));
        if (entry.getName().endsWith(".metadata.json")) {
          backdate(file);
        }
      }
    }
    List<String> index = Files.readAllLines(root.resolve(INDEX));
    ((SupportsNamespaces) warehouse.catalog()).createNamespace(Namespace.of("db"));
    for (String line : index.subList(1, index.size())) {
      String[] table = line.split(" ", -1);
      warehouse.catalog().registerTable(TableIdentifier.parse(table[0]), table[1]);
    }
    return root.resolve(index.get(0)).toUri().toString();
  }

  /** Iceberg rejects a commit to a table that was written by a clock ahead of this machine's. */
  private static void backdate(Path metadata) throws IOException {
    long now = System.currentTimeMillis();
    Files.writeString(
        metadata,
        TIMESTAMP
            .matcher(Files.readString(metadata))
            .replaceAll(time -> time.group(1) + Math.min(now, Long.parseLong(time.group(2)))));
  }

  private static byte[] replace(byte[] bytes, String from, String to) {
    return new String(bytes, ISO_8859_1).replace(from, to).getBytes(ISO_8859_1);
  }

  @Override
  public void close() {
    warehouse.close();
    FileUtils.deleteDirectoryQuietly(temporary.toFile());
  }
}
