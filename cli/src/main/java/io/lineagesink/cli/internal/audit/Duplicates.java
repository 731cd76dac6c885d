package io.lineagesink.cli.internal.audit;

import io.lineagesink.cli.internal.output.Words;
import io.lineagesink.cli.internal.writers.Snapshots;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Turns repeated files into findings: one for all the files that share a story. */
public final class Duplicates {
  private Duplicates() {}

  private record Story(Finding.Kind kind, String message, List<Long> snapshots) {}

  public static List<Finding> findings(Inspection inspection, TableMetadata metadata) {
    Map<Story, Tally> stories = new HashMap<>();
    for (Inspection.Repeat repeat : inspection.repeats()) {
      List<Listing> live = repeat.live();
      List<Listing> removals = repeat.removals();
      Listing first = repeat.entries().get(0);
      long rows = first.isData() ? first.rows() : 0;
      BiConsumer<Story, Long> count =
          (story, surplus) ->
              stories
                  .computeIfAbsent(story, unused -> new Tally())
                  .add(repeat.file().path(), surplus);
      if (live.size() > 1) {
        count.accept(listedTwice(live), rows * (live.size() - 1));
      }
      if (!live.isEmpty() && !removals.isEmpty()) {
        count.accept(listedAfterRemoval(live.get(0), removals.get(0)), rows);
      }
      List<Listing> copies = removals.stream().filter(it -> mayBeCopied(it, metadata)).toList();
      if (copies.size() > 1) {
        count.accept(compactedTwice(copies), rows * (copies.size() - 1));
      }
    }
    return stories.entrySet().stream()
        .sorted(
            Map.Entry.comparingByKey(
                Comparator.comparing(Story::kind)
                    .thenComparingLong(story -> lastSequence(story, metadata))
                    .thenComparing(Story::message)))
        .map(
            it ->
                it.getValue().finding(it.getKey().kind, it.getKey().message, it.getKey().snapshots))
        .toList();
  }

  private static long lastSequence(Story story, TableMetadata metadata) {
    Snapshot last = metadata.snapshot(story.snapshots.get(story.snapshots.size() - 1));
    return last == null ? -1 : last.sequenceNumber();
  }

  private static boolean mayBeCopied(Listing removal, TableMetadata metadata) {
    Snapshot remover = metadata.snapshot(removal.snapshotId());
    return removal.isData() && (remover == null || Snapshots.mayCopyRows(remover));
  }

  private static Story listedTwice(List<Listing> live) {
    List<Long> ids = live.stream().map(Listing::snapshotId).toList();
    String message =
        files(live.get(0))
            + " added by snapshot "
            + ids.get(0)
            + ", and again by "
            + Words.some(ids.subList(1, ids.size()));
    return new Story(Finding.Kind.LISTED_TWICE, message, ids);
  }

  private static Story listedAfterRemoval(Listing live, Listing removal) {
    String message =
        files(live)
            + " removed by snapshot "
            + removal.snapshotId()
            + ", yet listed by "
            + live.snapshotId();
    return new Story(
        Finding.Kind.LISTED_AFTER_REMOVAL,
        message,
        List.of(removal.snapshotId(), live.snapshotId()));
  }

  private static Story compactedTwice(List<Listing> removals) {
    List<Long> ids = removals.stream().map(Listing::snapshotId).distinct().toList();
    String message = "data files rewritten more than once, by snapshot " + Words.some(ids);
    return new Story(Finding.Kind.COMPACTED_TWICE, message, ids);
  }

  private static String files(Listing listing) {
    return switch (listing.content()) {
      case EQUALITY_DELETES -> "equality delete files";
      case POSITION_DELETES -> "position delete files";
      default -> "data files";
    };
  }
}
