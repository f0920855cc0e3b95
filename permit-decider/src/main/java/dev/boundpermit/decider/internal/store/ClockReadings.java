package dev.boundpermit.decider.internal.store;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Remembers the latest times that one node has seen, so that it notices when the clock goes
 * backwards. Thread-safe.
 */
final class ClockReadings {
  /**
   * The latest time that was read since the ledger's last {@link ClockStep}, whose row number is
   * {@code step}.
   */
  record Latest(long step, Instant at) {}

  private record Written(String hash, Instant at) {}

  private final AtomicReference<Latest> latest = new AtomicReference<>(new Latest(0, Instant.MIN));
  private volatile Written lastRow = new Written("", Instant.MIN);

  Latest latest() {
    return requireNonNull(latest.get());
  }

  /**
   * Notes a reading of the clock. Calls that only read are noted too, because anything that they
   * saw as expired must stay expired.
   */
  void add(long step, Instant reading) {
    latest.updateAndGet(
        known ->
            known.step() == step && known.at().isAfter(reading)
                ? known
                : new Latest(step, reading));
  }

  /** Caches the time of the ledger's last row, which may be too large to read on every call. */
  void remember(String hash, Instant createdAt) {
    lastRow = new Written(hash, createdAt);
  }

  Optional<Instant> timeOfRow(String hash) {
    return Optional.of(lastRow).filter(row -> row.hash().equals(hash)).map(Written::at);
  }
}
