package io.lineagesink.internal.engine;

import io.lineagesink.api.CommitTimeoutException;
import io.lineagesink.internal.protocol.Announcement;
import io.lineagesink.internal.protocol.Lanes;
import java.time.Duration;
import java.util.function.Consumer;

/** Calls the user's listener for one commit after the other, off the task thread. */
final class Announcer {
  private final Lanes lanes;
  private final Machine machine;
  private final Consumer<Announcement> listener;
  private boolean calling;
  private long calls;

  Announcer(Lanes lanes, Machine machine, Consumer<Announcement> listener) {
    this.lanes = lanes;
    this.machine = machine;
    this.listener = listener;
  }

  /** Starts the next call, unless one is under way. */
  void resume() {
    Announcement next = calling ? null : lanes.nextAnnouncement();
    if (next == null) {
      return;
    }
    calling = true;
    calls++;
    machine.call(
        () -> {
          listener.accept(next);
          return next;
        },
        heard -> {
          calling = false;
          lanes.announced();
          resume();
        });
  }

  /** Fails the job if one call outlasts the timeout, until the handle is cancelled. */
  Machine.Handle watch(Duration timeout, String reason) {
    return new Machine.Handle() {
      private Machine.Handle timer = arm();

      private Machine.Handle arm() {
        long watched = calling ? calls : -1;
        return machine.after(
            timeout,
            () -> {
              if (calling && calls == watched) {
                throw new CommitTimeoutException(
                    ("The commit listener has not returned within lineage.commit.timeout (%d ms),"
                            + " and the job must wait for it, because %s. Nothing is lost: it is"
                            + " called again when the job restarts.")
                        .formatted(timeout.toMillis(), reason),
                    null);
              }
              timer = arm();
            });
      }

      @Override
      public void cancel() {
        timer.cancel();
      }
    };
  }
}
