package dev.boundpermit.verifier.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import java.time.Instant;

/** Reservations for the stores' tests. */
final class TestReservations {
  static final Instant NOW = Instant.ofEpochSecond(1_790_000_000);
  static final Completion PAID = Completion.effected("t-1", Response.json(201, "{}"));
  static final ReserveResult GRANTED = new ReserveResult.Granted();
  static final ReserveResult OPEN = new ReserveResult.Open("f");
  static final ReserveResult PURGED = new ReserveResult.Purged();

  private TestReservations() {}

  static Reservation of(Object id) {
    return at(id, NOW);
  }

  static Reservation at(Object id, Instant now) {
    return Reservation.builder("bank", id.toString())
        .fingerprint("f")
        .reservedAt(now)
        .expiresAt(now.plusSeconds(60))
        .subject("agent")
        .action("pay", "digest")
        .build();
  }

  static void settle(ConsumeStore store, Object id) {
    assertThat(store.reserve(of(id))).isEqualTo(GRANTED);
    assertThat(store.complete(of(id).key(), PAID)).isTrue();
  }
}
