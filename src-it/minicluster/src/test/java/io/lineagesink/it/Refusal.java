package io.lineagesink.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.lineagesink.api.CommitRefusedException;
import io.lineagesink.testkit.JobSpec;
import io.lineagesink.testkit.Warehouse;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;

/** The text of a refusal. The ways on come from that text alone, as they do for an operator. */
record Refusal(String text) {
  static final String ACCEPT_REWIND = "lineage.accept-rewind";
  static final String ABANDON_PENDING = "lineage.abandon-pending";

  private static final Pattern EXACT_WAY =
      Pattern.compile("set (\\S+) \\((\\S+)\\) to snapshot (\\d+)");

  /** Cuts the message out of a job's stack trace. */
  static Refusal in(String stackTrace) {
    String marker = CommitRefusedException.class.getName() + ": ";
    assertThat(stackTrace).contains(marker);
    int start = stackTrace.lastIndexOf(marker) + marker.length();
    int end = stackTrace.indexOf("\n\t", start);
    return new Refusal(stackTrace.substring(start, end < 0 ? stackTrace.length() : end));
  }

  String token(String key) {
    Matcher token = Pattern.compile(Pattern.quote(key) + "=(\\S+)").matcher(text);
    assertThat(token.find()).as("a token for %s in: %s", key, text).isTrue();
    return token.group(1);
  }

  JobSpec acceptRewind(JobSpec spec) {
    return spec.set(ACCEPT_REWIND, token(ACCEPT_REWIND));
  }

  JobSpec abandonPending(JobSpec spec) {
    return spec.set(ABANDON_PENDING, token(ABANDON_PENDING));
  }

  boolean offersExactWay() {
    return EXACT_WAY.matcher(text).find();
  }

  /** Sets each branch that the message names to the snapshot that it names. */
  void takeExactWay(Warehouse warehouse) {
    List<MatchResult> steps = EXACT_WAY.matcher(text).results().toList();
    assertThat(steps).as("an exact way in: %s", text).isNotEmpty();
    for (MatchResult step : steps) {
      // The single-table sink names the catalog too.
      Table table = warehouse.table(step.group(1).replace(Warehouse.NAME + ".", ""));
      String branch = step.group(2);
      long snapshot = Long.parseLong(step.group(3));
      if (table.snapshot(branch) == null) {
        table.manageSnapshots().createBranch(branch, snapshot).commit();
      } else {
        table.manageSnapshots().replaceBranch(branch, snapshot).commit();
      }
    }
  }
}
