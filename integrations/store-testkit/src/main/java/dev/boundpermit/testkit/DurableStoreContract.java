package dev.boundpermit.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.ReserveResult.Granted;
import dev.boundpermit.verifier.store.ReserveResult.MaybeLost;
import dev.boundpermit.verifier.store.StoredReservation;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/**
 * What a store for production must do beyond {@link ConsumeStoreContract}: it grants no permit that
 * it may have forgotten, and keeps no response that nobody can fetch. It dates its creation and a
 * restore by the system's clock.
 */
public abstract class DurableStoreContract extends ConsumeStoreContract {
  private static final Duration SKEW = Duration.ofSeconds(30);
  private static final Completion PAID =
      Completion.effected("t-1", Response.json(201, "{\"iban\":\"DE02\"}"))
          .withConfirmation("a.b.c");

  /** For subclasses. */
  protected DurableStoreContract() {}

  @Test
  void aPermitIssuedBeforeTheStoreWasCreatedIsNotGranted() {
    Reservation earlier = issued("earlier", Instant.now().minusSeconds(1));
    ConsumeStore store = newStore();
    assertThat(store.reserve(earlier)).isInstanceOf(MaybeLost.class);
    assertThat(store.find(earlier.key())).isEmpty();
    assertThat(store.reserve(issued("later", Instant.now()))).isInstanceOf(Granted.class);
  }

  @Test
  void afterARestoreOnlyAPermitIssuedMoreThanTheSkewLaterIsGranted() {
    ConsumeStore store = newStore();
    Reservation within = issued("within", Instant.now().plus(SKEW));
    store.markRestored();
    assertThat(store.reserve(within)).isInstanceOf(MaybeLost.class);
    assertThat(store.find(within.key())).isEmpty();
    assertThat(store.reserve(issued("later", Instant.now().plus(SKEW).plusSeconds(1))))
        .isInstanceOf(Granted.class);
  }

  @Test
  void afterARestoreARecordThatIsThereStillAnswers() {
    ConsumeStore store = newStore();
    Reservation open = issued("open", Instant.now());
    Reservation paid = issued("paid", Instant.now());
    assertThat(store.reserve(open)).isInstanceOf(Granted.class);
    assertThat(store.reserve(paid)).isInstanceOf(Granted.class);
    store.markRestored();
    assertThat(store.complete(paid.key(), PAID)).isTrue();
    assertThat(store.reserve(open)).isEqualTo(new ReserveResult.Open("f"));
    assertThat(store.reserve(paid)).isEqualTo(new ReserveResult.Completed("f", PAID));
  }

  @Test
  void aBodyIsDroppedOnceNoRepeatCanFetchItAndTheRestStays() {
    ConsumeStore store = newStore();
    Reservation reservation = issued("a", Instant.now());
    Completion unknown = Completion.effectUnknown(PAID.response()).withConfirmation("a.b.c");
    assertThat(store.reserve(reservation)).isInstanceOf(Granted.class);
    assertThat(store.complete(reservation.key(), unknown)).isTrue();
    store.purge(reservation.keepUntil());
    assertThat(store.find(reservation.key()).orElseThrow().completion()).contains(unknown);
    store.purge(reservation.keepUntil().plusSeconds(1));
    assertThat(store.find(reservation.key()).orElseThrow().completion())
        .contains(unknown.withoutBody());
  }

  @Test
  void aReadOnlyRecordKeepsNoBodyThatNoRepeatCanFetch() {
    ConsumeStore store = newStore();
    Reservation read = claimOf("a", Instant.now()).readOnly(true).build();
    assertThat(store.reserve(read)).isInstanceOf(Granted.class);
    assertThat(store.complete(read.key(), PAID)).isTrue();

    store.purge(read.keepUntil().plusSeconds(1));

    assertThat(store.find(read.key()).flatMap(StoredReservation::completion))
        .as("purged, or kept without its body")
        .isIn(Optional.empty(), Optional.of(PAID.withoutBody()));
  }

  @Test
  void onePurgeDropsEveryBodyThatIsDueHoweverLargeTheyAre() {
    ConsumeStore store = newStore();
    Completion large = Completion.effectUnknown(Response.of(504, new byte[256 * 1024]));
    for (int i = 0; i < 20; i++) {
      Reservation reservation = issued("large " + i, Instant.now());
      assertThat(store.reserve(reservation)).isInstanceOf(Granted.class);
      assertThat(store.complete(reservation.key(), large)).isTrue();
    }
    store.purge(Instant.now().plus(Duration.ofHours(1)));
    assertThat(store.unsettled("", 100))
        .hasSize(20)
        .allMatch(found -> found.completion().orElseThrow().bodyOmitted());
  }

  private static Reservation issued(String id, Instant at) {
    return claimOf(id, at).build();
  }

  private static Reservation.Builder claimOf(String id, Instant at) {
    return Reservation.builder("https://issuer.example", id)
        .fingerprint("f")
        .issuedAt(at, SKEW)
        .reservedAt(at)
        .expiresAt(at.plusSeconds(120));
  }
}
