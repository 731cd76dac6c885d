package io.lineagesink.internal.write;

import org.apache.flink.table.data.RowData;

/** Routes the rows of a single-table sink, whose spec and key are the same in every subtask. */
public final class FixedRouter implements Router<RowData> {
  private final Binding binding;
  private final Plan plan;
  private final By by;
  private final Batcher out;

  /** What picks a row's writer. */
  public enum By {
    KEY,
    PARTITION
  }

  public FixedRouter(Binding binding, By by, Batcher out) {
    this.binding = binding;
    this.plan = binding.plan();
    this.by = by;
    this.out = out;
  }

  @Override
  public void route(RowData row) {
    try {
      Change change = plan.pack(row);
      out.add((by == By.KEY ? change.key : change.partition).hash(1) % Batch.SLOTS, plan);
    } catch (BadRecord e) {
      throw binding.stop(e);
    }
  }
}
