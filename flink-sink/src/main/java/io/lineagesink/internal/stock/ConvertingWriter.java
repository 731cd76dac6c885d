package io.lineagesink.internal.stock;

import io.lineagesink.internal.protocol.Written;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;

/** A stock writer whose results come out in our form. */
final class ConvertingWriter<I> implements CommittingSinkWriter<I, Written> {
  private final CommittingSinkWriter<I, ?> stock;
  private final ResultReader results;

  ConvertingWriter(CommittingSinkWriter<I, ?> stock, ResultReader results) {
    this.stock = stock;
    this.results = results;
  }

  @Override
  public void write(I element, Context context) throws IOException, InterruptedException {
    stock.write(element, context);
  }

  @Override
  public void flush(boolean endOfInput) throws IOException, InterruptedException {
    stock.flush(endOfInput);
  }

  @Override
  public void writeWatermark(Watermark watermark) throws IOException, InterruptedException {
    stock.writeWatermark(watermark);
  }

  @Override
  public Collection<Written> prepareCommit() throws IOException, InterruptedException {
    List<Written> written = new ArrayList<>();
    for (Object result : stock.prepareCommit()) {
      written.add(results.read(result));
    }
    return written;
  }

  @Override
  public void close() throws Exception {
    stock.close();
  }
}
