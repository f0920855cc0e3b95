package dev.boundpermit.server.studio.pages;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Divergence;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.server.studio.store.Drafts;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Decides every past request again under a draft, in the background. It reads the ledger a few rows
 * at a time, and takes no lock. Thread-safe.
 */
public final class Backtests implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");
  private static final int MOST_AT_ONCE = 2;
  private static final int CHANGES_KEPT = 200;

  /** How far one has come. */
  record Progress(long row, long rows, String inWords) {}

  private final Decider decider;
  private final Drafts drafts;
  private final Clock clock;
  private final Map<Long, Run> running = new ConcurrentHashMap<>();

  public Backtests(Decider decider, Drafts drafts, Clock clock) {
    this.decider = decider;
    this.drafts = drafts;
    this.clock = clock;
  }

  /** Replaces one of the same draft. Returns false if too many others are running. */
  synchronized boolean start(long draft, PolicySet policies) {
    forget(draft);
    if (running.size() >= MOST_AT_ONCE) {
      return false;
    }
    Run run = new Run(draft, policies, decider.ledger().size());
    running.put(draft, run);
    DaemonThreads.start("backtest", run::run);
    return true;
  }

  /** Cancels a draft's backtest, if it is running. */
  void forget(long draft) {
    running.remove(draft);
  }

  Optional<Progress> progress(long draft) {
    return Optional.ofNullable(running.get(draft))
        .map(
            run ->
                new Progress(
                    run.row,
                    run.rows,
                    String.format(
                        Locale.ENGLISH, "%,d of %,d rows", Math.min(run.row, run.rows), run.rows)));
  }

  @Override
  public void close() {
    running.clear();
  }

  private final class Run {
    private final long draft;
    private final PolicySet policies;
    private final long rows;
    private final Map<List<Decision.Kind>, Long> directions = new HashMap<>();
    private final Deque<BacktestResult.Change> latest = new ArrayDeque<>();
    private long notReplayed;
    private volatile long row;

    Run(long draft, PolicySet policies, long rows) {
      this.draft = draft;
      this.policies = policies;
      this.rows = rows;
    }

    void run() {
      try {
        save(
            decider
                .versions()
                .rehearse(policies, this::count, unused -> notReplayed++, this::reach),
            "");
      } catch (RuntimeException | OutOfMemoryError e) {
        if (isWanted()) {
          LOG.log(System.Logger.Level.ERROR, "a backtest failed", e);
        }
        save(
            0,
            e instanceof OutOfMemoryError
                ? "The Studio ran out of memory."
                : "The Studio's log says why.");
      } finally {
        running.remove(draft, this);
      }
    }

    private boolean isWanted() {
      return equals(running.get(draft));
    }

    private void reach(long next) {
      if (!isWanted()) {
        throw new CancellationException();
      }
      row = next;
    }

    private void count(Divergence change) {
      Decision was = change.actual();
      directions.merge(List.of(was.kind(), change.wouldBe()), 1L, Long::sum);
      latest.addFirst(
          new BacktestResult.Change(
              was.id(),
              change.at().toEpochMilli(),
              change.caller(),
              Text.shorten(change.request().actionType()),
              was.kind(),
              change.wouldBe(),
              change.wouldBeReason()));
      if (latest.size() > CHANGES_KEPT) {
        latest.removeLast();
      }
    }

    private void save(long decisions, String failure) {
      if (isWanted()) {
        List<BacktestResult.Direction> counted =
            directions.entrySet().stream()
                .map(
                    one ->
                        new BacktestResult.Direction(
                            one.getKey().get(0), one.getKey().get(1), one.getValue()))
                .sorted(Comparator.comparingLong(BacktestResult.Direction::count).reversed())
                .toList();
        drafts.saveBacktest(
            draft,
            new BacktestResult(
                    policies.version(),
                    clock.millis(),
                    decisions,
                    notReplayed,
                    counted,
                    List.copyOf(latest),
                    failure)
                .json());
      }
    }
  }
}
