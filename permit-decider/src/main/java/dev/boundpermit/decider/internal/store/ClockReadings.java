package dev.boundpermit.decider.internal.store;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** The times that one node has seen, by which it notices that the clock steps back. Thread-safe. */
final class ClockReadings {
  /** The latest reading since the ledger's row {@code step} recorded a step back. */
  record Latest(long step, Instant at) {}

  private record Written(String hash, Instant at) {}

  private final AtomicReference<Latest> latest = new AtomicReference<>(new Latest(0, Instant.MIN));
  private volatile Written lastRow = new Written("", Instant.MIN);

  Latest latest() {
    return requireNonNull(latest.get());
  }

  /** Calls that write nothing count too: what one of them saw expire must stay expired. */
  void add(long step, Instant reading) {
    latest.updateAndGet(
        known ->
            known.step() == step && known.at().isAfter(reading)
                ? known
                : new Latest(step, reading));
  }

  /** Saves reading the ledger's last row again, which may be large. */
  void remember(String hash, Instant createdAt) {
    lastRow = new Written(hash, createdAt);
  }

  Optional<Instant> timeOfRow(String hash) {
    return Optional.of(lastRow).filter(row -> row.hash().equals(hash)).map(Written::at);
  }
}
