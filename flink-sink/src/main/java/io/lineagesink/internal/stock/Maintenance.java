package io.lineagesink.internal.stock;

import io.lineagesink.internal.lineage.PendingFile;
import io.lineagesink.internal.operator.Written;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.FlinkWriteConf;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.maintenance.api.DeleteOrphanFiles;
import org.apache.iceberg.flink.maintenance.api.ExpireSnapshots;
import org.apache.iceberg.flink.maintenance.api.FlinkMaintenanceConfig;
import org.apache.iceberg.flink.maintenance.api.LockConfig;
import org.apache.iceberg.flink.maintenance.api.MaintenanceTaskBuilder;
import org.apache.iceberg.flink.maintenance.api.RewriteDataFiles;
import org.apache.iceberg.flink.maintenance.api.TableMaintenance;
import org.apache.iceberg.flink.maintenance.operator.LockFactoryBuilder;
import org.apache.iceberg.flink.maintenance.operator.TableChange;

/**
 * Iceberg's maintenance tasks, fed by our commits: the stock committer, their usual feed, has none.
 */
final class Maintenance {
  private final String tableName;
  private final TableLoader loader;
  private final FlinkWriteConf conf;
  private final FlinkMaintenanceConfig config;
  private final String uidSuffix;

  Maintenance(Table table, TableLoader loader, SinkSettings settings, String uidSuffix) {
    this.tableName = table.name();
    this.loader = loader;
    this.conf = new FlinkWriteConf(table, settings.writeOptions(), settings.flinkConf());
    this.config = new FlinkMaintenanceConfig(table, settings.writeOptions(), settings.flinkConf());
    this.uidSuffix = uidSuffix;
  }

  boolean enabled() {
    return conf.compactMode() || conf.expireSnapshotsMode() || conf.deleteOrphanFilesMode();
  }

  /** Tasks, order and uids are the stock sink's, so that its maintenance state is adopted too. */
  void addAfter(DataStream<CommittableMessage<Written>> committed) {
    DataStream<TableChange> changes =
        committed
            .map(Maintenance::change, TypeInformation.of(TableChange.class))
            .name("Table changes")
            .uid("lineage-table-changes")
            .forceNonParallel();
    TableMaintenance.Builder maintenance =
        locked(changes)
            .uidSuffix("TableMaintenance : " + uidSuffix)
            .parallelism(config.parallelism())
            .rateLimit(Duration.ofSeconds(config.rateLimit()))
            .lockCheckDelay(Duration.ofSeconds(config.lockCheckDelay()))
            .add(tasks());
    Optional.ofNullable(config.slotSharingGroup()).ifPresent(maintenance::slotSharingGroup);
    try {
      maintenance.append();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot set up the maintenance of " + tableName, e);
    }
  }

  @SuppressWarnings("deprecation") // The stock options still offer external locks.
  private TableMaintenance.Builder locked(DataStream<TableChange> changes) {
    LockConfig lock = config.createLockConfig();
    return Objects.toString(lock.lockType(), "").isEmpty()
        ? TableMaintenance.forChangeStream(changes, loader)
        : TableMaintenance.forChangeStream(
            changes, loader, LockFactoryBuilder.build(lock, tableName));
  }

  private List<MaintenanceTaskBuilder<?>> tasks() {
    List<MaintenanceTaskBuilder<?>> tasks = new ArrayList<>();
    if (conf.compactMode()) {
      tasks.add(
          RewriteDataFiles.builder()
              .branch(conf.branch())
              .config(config.createRewriteDataFilesConfig()));
    }
    if (conf.expireSnapshotsMode()) {
      tasks.add(ExpireSnapshots.builder().config(config.createExpireSnapshotsConfig()));
    }
    if (conf.deleteOrphanFilesMode()) {
      tasks.add(DeleteOrphanFiles.builder().config(config.createDeleteOrphanFilesConfig()));
    }
    return tasks;
  }

  private static TableChange change(CommittableMessage<Written> commit) {
    List<PendingFile> files = ((CommittableWithLineage<Written>) commit).getCommittable().files();
    List<PendingFile> data = of(FileContent.DATA, files);
    List<PendingFile> positions = of(FileContent.POSITION_DELETES, files);
    List<PendingFile> equalities = of(FileContent.EQUALITY_DELETES, files);
    return TableChange.builder()
        .commitCount(1)
        .dataFileCount(data.size())
        .dataFileSizeInBytes(data.stream().mapToLong(PendingFile::sizeInBytes).sum())
        .posDeleteFileCount(positions.size())
        .posDeleteRecordCount(positions.stream().mapToLong(PendingFile::rowCount).sum())
        .eqDeleteFileCount(equalities.size())
        .eqDeleteRecordCount(equalities.stream().mapToLong(PendingFile::rowCount).sum())
        .build();
  }

  private static List<PendingFile> of(FileContent content, List<PendingFile> files) {
    return files.stream().filter(file -> file.content() == content).toList();
  }
}
