package io.lineagesink.internal.protocol;

import java.util.ArrayList;
import java.util.List;
import javax.annotation.Nullable;

/** What the lanes of one attempt share, and the actions that they have asked for so far. */
final class Context {
  final Lineage lineage;
  final Run run;
  final Policy policy;

  /** What the user's token gives up of the restored state. */
  final AbandonConsent abandon;

  final Deferrals deferrals = new Deferrals();
  final Moment started;
  final Horizon horizon;
  final Forerunners forerunners;

  /** The targets that have newly taken no empty commit, each with its reason. */
  final List<String> skipped = new ArrayList<>();

  /** The lanes whose rollback this attempt's takeover has accepted. */
  final List<Lane> rolledBack = new ArrayList<>();

  /** The job's epoch. */
  int epoch;

  /** The highest epoch that any read has shown. */
  int highestEpoch;

  /** Whether the gate lets lanes change their tables. */
  boolean mayCommit;

  /** Why the task thread waits for the lanes, if it does. No table is held for longer then. */
  @Nullable String waitingFor;

  /** The last completed checkpoint, or else the state that was restored. */
  @Nullable StoredState newestState;

  /** The savepoint that was restored, until the job has gone on from it. */
  @Nullable StoredState uncheckedState;

  /** The same savepoint, for good: it may be all that outlives the job. */
  @Nullable StoredState lastingState;

  private List<Action> actions = new ArrayList<>();

  Context(Ledger ledger, Run run, Policy policy, Moment started) {
    this.lineage = ledger.lineage();
    this.epoch = ledger.epoch();
    this.run = run;
    this.policy = policy;
    this.abandon = policy.abandon().within(ledger);
    this.started = started;
    this.horizon = new Horizon(policy.watermarks(), started, this::warn);
    this.forerunners = new Forerunners(ledger, this);
  }

  void act(Action action) {
    actions.add(action);
  }

  void warn(String text) {
    act(new Action.Warn(text));
  }

  List<Action> takeActions() {
    List<Action> taken = actions;
    actions = new ArrayList<>();
    return taken;
  }
}
