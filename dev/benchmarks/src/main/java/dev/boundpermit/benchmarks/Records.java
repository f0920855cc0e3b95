package dev.boundpermit.benchmarks;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/** Reservations like a verifier's, each with a new id. */
final class Records {
  static final int CALLERS = 64;
  static final Completion DONE =
      Completion.effected("t-1", Response.json(201, "{\"transfer\":\"t-1\"}"));

  // The bare statements, on the store's own table.
  static final String INSERT =
      "INSERT INTO boundpermit_reservation VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', ?, ?, ?, 'open', NULL, FALSE)";
  static final String UPDATE =
      "UPDATE boundpermit_reservation SET state = 'effected', completion = ? WHERE id_hash = ? AND state = 'open'";

  private static final AtomicLong NEXT = new AtomicLong();

  private Records() {}

  /** On the system's clock, a store would spend the run dropping bodies that look old to it. */
  static JdbcConsumeStore.Builder jdbcStore() {
    return JdbcConsumeStore.builder().clock(Traffic.CLOCK).assumeFirstStart(true);
  }

  static Reservation next(Instant at) {
    String id = "permit-" + NEXT.incrementAndGet();
    return Reservation.builder(Traffic.ISSUER, id)
        .fingerprint("f".repeat(64))
        .subject("agent-7")
        .action(Traffic.TYPE, "d".repeat(54))
        .attempt(id)
        .reservedAt(at)
        .expiresAt(at.plusSeconds(60))
        .build();
  }

  static void reserveAndComplete(ConsumeStore store, Instant at) {
    Reservation reservation = next(at);
    if (!(store.reserve(reservation) instanceof ReserveResult.Granted)
        || !store.complete(reservation.key(), DONE)) {
      throw new IllegalStateException("the store did not take a new record");
    }
  }

  static Ratio.Side byAllCallers(int count, ConsumeStore store) {
    return () -> Callers.run(CALLERS, count, i -> reserveAndComplete(store, Traffic.NOW));
  }

  static void insert(PreparedStatement insert, Reservation record) throws SQLException {
    run(
        insert,
        record.key(),
        record.fingerprint(),
        record.issuer(),
        record.permitId(),
        record.subject(),
        record.actionType(),
        record.actionDigest(),
        record.attempt(),
        record.reservedAt().getEpochSecond(),
        record.expiresAt().getEpochSecond(),
        record.reservedAt().plus(Duration.ofDays(1)).getEpochSecond());
  }

  static void update(PreparedStatement update, Reservation record) throws SQLException {
    run(update, DONE.encode(), record.key());
  }

  private static void run(PreparedStatement statement, Object... values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    if (statement.executeUpdate() != 1) {
      throw new IllegalStateException("no row was written");
    }
  }
}
