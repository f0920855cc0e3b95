package dev.boundpermit.server.studio.store;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.LedgerEntry;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * Keeps the index in step with the ledger. It starts again from the first row if the ledger has
 * lost rows, or its time zone has changed. Thread-safe.
 */
public final class IndexFollower implements AutoCloseable {
  /** A page waits for this many new rows to be indexed, and no more. */
  private static final long MOST_ROWS_AWAITED = 2000;

  private record Position(long row, String hash, String zone) {}

  private final Decider decider;
  private final StudioDatabase database;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("studio-index"));

  public IndexFollower(Decider decider, StudioDatabase database) {
    this.decider = decider;
    this.database = database;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  public void start(Consumer<String> warnings) {
    AtomicReference<String> last = new AtomicReference<>("");
    timer.scheduleWithFixedDelay(
        () -> {
          try {
            while (!timer.isShutdown() && step()) {
              last.set("");
            }
          } catch (RuntimeException e) {
            String warning = "the ledger's new rows are not indexed: " + e.getMessage();
            if (!timer.isShutdown() && !warning.equals(last.getAndSet(warning))) {
              warnings.accept(warning);
            }
          }
        },
        0,
        1,
        TimeUnit.SECONDS);
  }

  /** Indexes the rows that there are now, if they are few, and returns how many are left. */
  public long catchUp() {
    long end = decider.ledger().size();
    long behind = end - database.read(IndexFollower::position).row();
    // One step is taken even with no new rows, since a restored ledger may have as many as before.
    boolean goesOn = behind <= MOST_ROWS_AWAITED;
    while (goesOn && step()) {
      behind = end - database.read(IndexFollower::position).row();
      goesOn = behind > 0 && behind <= MOST_ROWS_AWAITED;
    }
    return Math.max(0, behind);
  }

  /** Returns false if there was nothing to do. */
  private synchronized boolean step() {
    Position from = database.read(IndexFollower::position);
    ZoneId zone = decider.zone();
    List<LedgerEntry> entries = decider.ledger().entriesAfter(from.row());
    boolean isStale =
        from.row() > 0
            && !(from.zone().equals(zone.getId())
                && decider
                    .ledger()
                    .entry(from.row())
                    .map(LedgerEntry::hash)
                    .equals(Optional.of(from.hash())));
    if (!isStale && entries.isEmpty()) {
      return false;
    }
    database.write(
        sql -> {
          if (!position(sql).equals(from)) {
            return 0;
          } else if (isStale) {
            for (String table : List.of("decision", "day", "undeclared")) {
              sql.update("DELETE FROM boundpermit_studio_" + table);
            }
            return sql.update("UPDATE boundpermit_studio SET seq = 0, hash = ''");
          }
          new IndexBatch(sql, zone).add(entries);
          LedgerEntry last = entries.get(entries.size() - 1);
          return sql.update(
              "UPDATE boundpermit_studio SET seq = ?, hash = ?, zone = ?",
              last.id(),
              last.hash(),
              zone.getId());
        });
    return true;
  }

  private static Position position(Sql sql) throws SQLException {
    return sql.first(
            "SELECT seq, hash, zone FROM boundpermit_studio",
            row -> new Position(row.getLong(1), row.getString(2), row.getString(3)))
        .orElseThrow();
  }

  @Override
  public void close() {
    timer.shutdown();
  }
}
