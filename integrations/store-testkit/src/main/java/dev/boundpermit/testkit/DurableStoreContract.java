package dev.boundpermit.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.QueuedConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.ReserveResult.Granted;
import dev.boundpermit.verifier.store.ReserveResult.MaybeLost;
import dev.boundpermit.verifier.store.StoredReservation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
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

  /** A store that queues its calls gets them all before it has answered the first. */
  @Test
  void callsThatArriveTogetherEachGetTheirOwnAnswer() {
    ConsumeStore store = newStore();
    Instant now = Instant.now();
    Completion paid = Completion.effected("t-1", Response.json(201, "{}"));
    Function<String, Reservation.Builder> claim =
        id ->
            Reservation.builder("bank", id)
                .fingerprint("1".repeat(64))
                .subject("\"\\{a,b}\0 NULL \u00e9")
                .reservedAt(now)
                .expiresAt(now.plusSeconds(60));
    Instant longAgo = now.minus(Duration.ofDays(3650));
    Reservation old = claim.apply("old").reservedAt(longAgo).expiresAt(longAgo).build();
    assertThat(store.reserve(old)).isInstanceOf(ReserveResult.Granted.class);
    assertThat(store.complete(old.key(), paid)).isTrue();
    assertThat(store.purge(now)).isEqualTo(1);
    store.markRestored();
    int rounds = 10;
    for (int i = 0; i < rounds; i++) {
      assertThat(store.reserve(claim.apply("open" + i).build()))
          .isInstanceOf(ReserveResult.Granted.class);
    }

    List<Supplier<Object>> answers = new ArrayList<>();
    for (int i = 0; i < rounds; i++) {
      Reservation fresh = claim.apply("new" + i).readOnly(i % 2 == 0).build();
      String open = claim.apply("open" + i).build().key();
      answers.add(start(store, fresh));
      answers.add(start(store, fresh));
      answers.add(start(store, claim.apply("purged" + i).expiresAt(longAgo).build()));
      answers.add(start(store, claim.apply("lost" + i).issuedAt(now, Duration.ZERO).build()));
      answers.add(start(store, open, paid));
      answers.add(start(store, open, paid));
      answers.add(start(store, claim.apply("absent").build().key(), paid));
    }

    Iterator<Object> answer = answers.stream().map(Supplier::get).toList().iterator();
    for (int i = 0; i < rounds; i++) {
      assertThat(List.of(answer.next(), answer.next()))
          .containsExactlyInAnyOrder(
              new ReserveResult.Granted(), new ReserveResult.Open("1".repeat(64)));
      assertThat(answer.next()).isInstanceOf(ReserveResult.Purged.class);
      assertThat(answer.next()).isInstanceOf(ReserveResult.MaybeLost.class);
      assertThat(List.of(answer.next(), answer.next())).containsExactlyInAnyOrder(true, false);
      assertThat(answer.next()).isEqualTo(false);
      Reservation fresh = claim.apply("new" + i).build();
      Reservation stored = store.find(fresh.key()).orElseThrow().reservation();
      assertThat(stored.subject()).isEqualTo(fresh.subject());
      assertThat(stored.readOnly()).isEqualTo(i % 2 == 0);
      assertThat(store.find(claim.apply("open" + i).build().key()).orElseThrow().completion())
          .contains(paid);
      assertThat(store.find(claim.apply("purged" + i).build().key())).isEmpty();
      assertThat(store.find(claim.apply("lost" + i).build().key())).isEmpty();
    }
    assertThat(store.unsettled("", 100)).hasSize(rounds / 2);
  }

  private static Supplier<Object> start(ConsumeStore store, Reservation reservation) {
    CompletableFuture<Optional<ReserveResult>> answer =
        store instanceof QueuedConsumeStore queued
            ? queued.queueReserve(reservation)
            : CompletableFuture.completedFuture(Optional.empty());
    return () -> answer.join().orElseGet(() -> store.reserve(reservation));
  }

  private static Supplier<Object> start(ConsumeStore store, String key, Completion result) {
    CompletableFuture<Optional<Boolean>> answer =
        store instanceof QueuedConsumeStore queued
            ? queued.queueComplete(key, result)
            : CompletableFuture.completedFuture(Optional.empty());
    return () -> answer.join().orElseGet(() -> store.complete(key, result));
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
