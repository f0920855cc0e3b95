package dev.boundpermit.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.StoredReservation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * What a {@link ConsumeStore} must do. Extend this in your tests, and JUnit runs it against your
 * store. For a store that is to guard real payments, extend {@link DurableStoreContract}. It cannot
 * show that writes survive a crash: test that with your database.
 */
public abstract class ConsumeStoreContract {
  private static final Instant NOW = Instant.ofEpochSecond(1_790_000_000);
  private static final Instant EXPIRY = NOW.plusSeconds(60);
  private static final Instant MUCH_LATER = NOW.plus(Duration.ofDays(3650));
  private static final int THREADS = 8;
  private static final int RACES = 40;
  private static final ReserveResult GRANTED = new ReserveResult.Granted();
  private static final ReserveResult PURGED = new ReserveResult.Purged();
  private static final ReserveResult OPEN = new ReserveResult.Open(fingerprint(1));
  private static final Completion PAID = Completion.effected("t-1", Response.json(201, "{}"));

  /** For subclasses. */
  protected ConsumeStoreContract() {}

  /**
   * Returns a store with no records and no purge behind it, whose retention is under ten years.
   * Each test calls this once; close the store in your own {@code @AfterEach}.
   */
  protected abstract ConsumeStore newStore();

  @Test
  void anIdIsGrantedOnceAndKeepsItsFirstFingerprint() {
    ConsumeStore store = newStore();
    assertThat(store.reserve(claim("a").build())).isEqualTo(GRANTED);
    assertThat(store.reserve(claim("a").fingerprint(fingerprint(2)).build())).isEqualTo(OPEN);
    assertThat(store.reserve(claim("a").expiresAt(MUCH_LATER).build())).isEqualTo(OPEN);
  }

  @Test
  void aNewStoreClosesNoPermitThatIsOlderThanItself() {
    ConsumeStore store = newStore();
    Reservation close = claim("a").forClose().issuedAt(Instant.EPOCH, Duration.ZERO).build();
    assertThat(store.reserveToClose(close)).isInstanceOf(ReserveResult.MaybeLost.class);
    assertThat(store.find(close.key())).isEmpty();
  }

  @Test
  void aHealthCheckLeavesNoRecordAndChangesNone() {
    ConsumeStore store = newStore();
    Reservation open = claim("a").build();
    assertThat(store.reserve(open)).isEqualTo(GRANTED);
    store.checkWritable(NOW);
    store.checkWritable(NOW);
    assertThat(store.unsettled("", 10))
        .extracting(record -> record.reservation().key())
        .containsExactly(open.key());
    assertThat(store.reserve(claim("b").build())).isEqualTo(GRANTED);
  }

  @Test
  void idsThatDifferInAnyWayAreApart() {
    ConsumeStore store = newStore();
    String longId =
        new Random(1)
            .ints(12_000, '!', '~')
            .mapToObj(Character::toString)
            .collect(Collectors.joining());
    List<Reservation> all = new ArrayList<>();
    for (String id :
        List.of(
            "a", "A", "a ", "a\0", "á", "😀", "?", "'; DROP TABLE x; --", longId + 1, longId + 2)) {

      all.add(claim(id).subject(id).build());
    }
    all.add(claim("issuer", "1a").build());
    all.add(claim("issuer1", "a").build());
    assertThat(all.stream().map(store::reserve).toList()).containsOnly(GRANTED);
    assertThat(all.stream().map(store::reserve).toList()).containsOnly(OPEN);
  }

  @Test
  void eachKindOfResultComesBackByteForByte() {
    ConsumeStore store = newStore();
    byte[] body = new byte[256 * 1024];
    new Random(2).nextBytes(body);
    Response response = Response.of(202, body).withHeader("Link", "<a>").withHeader("Link", "<é>");
    for (Completion result :
        List.of(
            Completion.effected("ü\0", response),
            Completion.nothingDone(response),
            Completion.effectUnknown(response))) {
      Reservation reservation = claim(result.outcome().code()).build();
      complete(store, reservation, result);
      assertThat(store.reserve(reservation)).isEqualTo(completed(result));
    }
  }

  @Test
  void onlyAnOpenRecordIsCompleted() {
    ConsumeStore store = newStore();
    Reservation reservation = claim("a").build();
    Completion unknown = Completion.effectUnknown(PAID.response());
    assertThat(store.complete(reservation.key(), PAID)).isFalse();
    complete(store, reservation, unknown);
    assertThat(store.complete(reservation.key(), PAID)).isFalse();
    assertThat(store.reserve(reservation)).isEqualTo(completed(unknown));
  }

  @Test
  void aRecordIsKeptThroughAMinuteAfterItsExpiry() {
    ConsumeStore store = newStore();
    complete(store, claim("a").build(), PAID);
    assertThat(store.purge(EXPIRY.plusMillis(60_999))).isZero();
    assertThat(store.reserve(claim("a").reservedAt(EXPIRY.plusSeconds(60)).build()))
        .isEqualTo(completed(PAID));
  }

  @Test
  void aPurgeClosesEveryIdThatExpiresNoLater() {
    ConsumeStore store = newStore();
    complete(store, claim("a").build(), PAID);
    complete(store, claim("b").expiresAt(NOW).build(), Completion.nothingDone(PAID.response()));
    assertThat(store.purge(MUCH_LATER)).isEqualTo(2);
    assertThat(store.purge(MUCH_LATER)).isZero();
    assertThat(store.reserve(claim("a").build())).isEqualTo(PURGED);
    assertThat(store.reserve(claim("never seen").build())).isEqualTo(PURGED);
    assertThat(store.reserve(claim("later").expiresAt(EXPIRY.plusSeconds(1)).build()))
        .isEqualTo(GRANTED);
  }

  @Test
  void thePurgeMarkNeverGoesBack() {
    ConsumeStore store = newStore();
    Reservation slow = claim("slow").expiresAt(NOW).build();
    assertThat(store.reserve(slow)).isEqualTo(GRANTED);
    complete(store, claim("a").build(), PAID);
    assertThat(store.purge(MUCH_LATER)).isOne();
    assertThat(store.complete(slow.key(), PAID)).isTrue();
    assertThat(store.purge(MUCH_LATER)).isOne();
    assertThat(store.reserve(claim("a").build())).isEqualTo(PURGED);
  }

  @Test
  void whatIsInDoubtIsNeverPurged() {
    ConsumeStore store = newStore();
    Completion unknown = Completion.effectUnknown(PAID.response());
    assertThat(store.reserve(claim("open").build())).isEqualTo(GRANTED);
    complete(store, claim("unknown").build(), unknown);
    assertThat(store.purge(MUCH_LATER)).isZero();
    assertThat(store.reserve(claim("open").build())).isEqualTo(OPEN);
    assertThat(store.reserve(claim("unknown").build()))
        .isIn(completed(unknown), completed(unknown.withoutBody()));
  }

  @Test
  void aReadOnlyRecordIsGrantedOnceAndCompletedOnce() {
    ConsumeStore store = newStore();
    for (Completion result :
        List.of(
            PAID,
            Completion.nothingDone(PAID.response()),
            Completion.effectUnknown(PAID.response()))) {
      Reservation read = claim(result.outcome().code()).readOnly(true).build();
      assertThat(store.reserve(read)).isEqualTo(GRANTED);
      assertThat(store.reserve(read)).isEqualTo(OPEN);
      assertThat(store.complete(read.key(), result)).isTrue();
      assertThat(store.complete(read.key(), paidBy(2))).isFalse();
      assertThat(store.reserve(read)).isEqualTo(completed(result));
    }
  }

  @Test
  void aReadOnlyRecordNeedsNoOperatorAndIsPurgedWhateverBecameOfIt() {
    ConsumeStore store = newStore();
    Reservation open = claim("open").readOnly(true).build();
    Reservation unknown = claim("unknown").readOnly(true).build();
    Reservation done = claim("done").readOnly(true).build();
    assertThat(store.reserve(open)).isEqualTo(GRANTED);
    complete(store, unknown, Completion.effectUnknown(PAID.response()));
    complete(store, done, PAID);

    assertThat(store.unsettled("", 10)).isEmpty();
    for (Reservation read : List.of(open, unknown, done)) {
      assertThat(store.find(read.key()).orElseThrow().reservation().readOnly()).isTrue();
      assertThat(store.resolve(read.key(), paidBy(2), NOW)).isFalse();
    }
    assertThat(store.purge(EXPIRY.plusSeconds(60))).isZero();
    assertThat(store.purge(MUCH_LATER)).isEqualTo(3);
    assertThat(Stream.of(open, unknown, done).map(store::reserve)).containsOnly(PURGED);
    assertThat(store.complete(open.key(), PAID)).isFalse();
  }

  @Test
  void aRecordComesBackWithEveryPart() {
    ConsumeStore store = newStore();
    Reservation reservation =
        claim("is\0su\\0er", "a\\\"'")
            .subject("é😀\0")
            .action("pay\\", "sha-256=:AA==:")
            .attempt("node/1")
            .evidence("{\"a\":\"\\u00e9\"}")
            .build();
    assertThat(store.find(reservation.key())).isEmpty();
    assertThat(store.reserve(reservation)).isEqualTo(GRANTED);
    assertThat(store.find(reservation.key()).orElseThrow().completion()).isEmpty();
    Completion confirmed = PAID.withConfirmation("a.b.c");
    assertThat(store.complete(reservation.key(), confirmed)).isTrue();
    StoredReservation found = store.find(reservation.key()).orElseThrow();
    assertThat(found.completion()).contains(confirmed);
    assertThat(parts(found.reservation())).isEqualTo(parts(reservation));
  }

  @Test
  void whatIsInDoubtIsListedInPages() {
    ConsumeStore store = newStore();
    List<String> keys = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      assertThat(store.reserve(claim("open " + i).build())).isEqualTo(GRANTED);
      complete(store, claim("unknown " + i).build(), Completion.effectUnknown(PAID.response()));
      complete(store, claim("paid " + i).build(), PAID);
      keys.addAll(List.of(claim("open " + i).build().key(), claim("unknown " + i).build().key()));
    }
    Collections.sort(keys);
    assertThat(store.unsettled("", 4))
        .map(found -> found.reservation().key())
        .isEqualTo(keys.subList(0, 4));
    assertThat(store.unsettled(keys.get(3), 4))
        .map(found -> found.reservation().key())
        .isEqualTo(keys.subList(4, 6));
    assertThat(store.unsettled(keys.get(5), 4)).isEmpty();
  }

  @Test
  void onlyWhatIsInDoubtIsResolved() {
    ConsumeStore store = newStore();
    Reservation open = claim("open").build();
    Reservation unknown = claim("unknown").build();
    assertThat(store.resolve(open.key(), PAID, NOW)).isFalse();
    assertThat(store.reserve(open)).isEqualTo(GRANTED);
    complete(store, unknown, Completion.effectUnknown(PAID.response()));
    for (Reservation reservation : List.of(open, unknown)) {
      assertThat(store.resolve(reservation.key(), PAID, NOW.minus(Duration.ofDays(3650)))).isTrue();
      assertThat(store.resolve(reservation.key(), paidBy(2), NOW)).isFalse();
      assertThat(store.complete(reservation.key(), paidBy(2))).isFalse();
      assertThat(store.reserve(reservation)).isEqualTo(completed(PAID));
    }
    assertThat(store.unsettled("", 10)).isEmpty();
    assertThat(store.purge(EXPIRY.plusSeconds(60))).isZero();
    assertThat(store.purge(MUCH_LATER)).isEqualTo(2);
    assertThat(store.find(open.key())).isEmpty();
  }

  @Test
  void ofThreadsThatRaceOneReservesAndOneCompletes()
      throws InterruptedException, ExecutionException {
    ConsumeStore store = newStore();
    for (int round = 0; round < RACES; round++) {
      Reservation reservation = claim("race " + round).build();
      assertThat(race(thread -> store.reserve(reservation)))
          .containsOnly(GRANTED, OPEN)
          .containsOnlyOnce(GRANTED);
      List<Boolean> won = race(thread -> store.complete(reservation.key(), paidBy(thread)));
      assertThat(won).containsOnlyOnce(true);
      assertThat(store.reserve(reservation)).isEqualTo(completed(paidBy(won.indexOf(true))));
    }
  }

  @Test
  void aPurgeThatRacesWithRetriesGrantsNothing() throws InterruptedException, ExecutionException {
    ConsumeStore store = newStore();
    for (int round = 0; round < RACES; round++) {
      Reservation reservation = claim("race " + round).expiresAt(EXPIRY.plusSeconds(round)).build();
      complete(store, reservation, PAID);
      List<Object> answers =
          race(
              thread ->
                  thread == 0 ? (Object) store.purge(MUCH_LATER) : store.reserve(reservation));
      assertThat(answers).isSubsetOf(1L, PURGED, completed(PAID));
    }
  }

  private static <T> List<T> race(IntFunction<T> work)
      throws InterruptedException, ExecutionException {
    CyclicBarrier start = new CyclicBarrier(THREADS);
    List<Callable<T>> tasks = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      int thread = i;
      tasks.add(
          () -> {
            start.await();
            return work.apply(thread);
          });
    }
    ExecutorService pool = Executors.newFixedThreadPool(THREADS);
    try {
      List<T> answers = new ArrayList<>();
      for (Future<T> answer : pool.invokeAll(tasks, 1, TimeUnit.MINUTES)) {
        answers.add(answer.get());
      }
      return answers;
    } finally {
      pool.shutdownNow();
    }
  }

  private static void complete(ConsumeStore store, Reservation reservation, Completion result) {
    assertThat(store.reserve(reservation)).isEqualTo(GRANTED);
    assertThat(store.complete(reservation.key(), result)).isTrue();
  }

  private static Reservation.Builder claim(String id) {
    return claim("https://issuer.example", id);
  }

  private static Reservation.Builder claim(String issuer, String id) {
    return Reservation.builder(issuer, id)
        .fingerprint(fingerprint(1))
        .reservedAt(NOW)
        .expiresAt(EXPIRY);
  }

  private static List<Object> parts(Reservation r) {
    return List.of(
        r.key(),
        r.issuer(),
        r.permitId(),
        r.fingerprint(),
        r.subject(),
        r.actionType(),
        r.actionDigest(),
        r.attempt(),
        r.evidence(),
        r.readOnly(),
        r.reservedAt(),
        r.expiresAt());
  }

  private static String fingerprint(int digit) {
    return String.valueOf(digit).repeat(64);
  }

  private static Completion paidBy(int thread) {
    return Completion.effected("t-" + thread, PAID.response());
  }

  private static ReserveResult completed(Completion result) {
    return new ReserveResult.Completed(fingerprint(1), result);
  }
}
