package io.lineagesink.internal.stock;

import io.lineagesink.internal.protocol.Target;
import io.lineagesink.internal.protocol.Written;
import io.lineagesink.internal.table.IcebergFiles;
import java.io.IOException;
import java.io.Serializable;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.WriteResult;

/** Turns a stock writer's result into ours. */
interface ResultReader extends Serializable {

  Written read(Object stockResult) throws IOException;

  static Written written(Target target, WriteResult result) {
    return new Written(
        target,
        Stream.<ContentFile<?>>concat(
                Stream.of(result.dataFiles()), Stream.of(result.deleteFiles()))
            .map(IcebergFiles::toPending)
            .toList());
  }
}
