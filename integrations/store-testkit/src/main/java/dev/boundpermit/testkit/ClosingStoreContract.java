package dev.boundpermit.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult.Granted;
import dev.boundpermit.verifier.store.ReserveResult.MaybeLost;
import dev.boundpermit.verifier.store.ReserveResult.Open;
import dev.boundpermit.verifier.store.ReserveResult.Purged;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/**
 * What a store must do beyond {@link DurableStoreContract}, if it lets a permit be closed as never
 * used. It grants a close only if every use of that permit would have left a record that it still
 * has.
 */
public abstract class ClosingStoreContract extends DurableStoreContract {
  private static final Duration SKEW = Duration.ofSeconds(30);

  /** For subclasses. */
  protected ClosingStoreContract() {}

  @Test
  void aCloseTakesAnIdAsARequestDoesAndIsReadBackAsAClose() {
    ConsumeStore store = newStore();
    Instant issuedAt = afterTheSkew();
    Reservation close = close("closed", issuedAt);
    assertThat(store.reserveToClose(close)).isInstanceOf(Granted.class);
    assertThat(store.reserve(request("closed", issuedAt))).isEqualTo(new Open(close.fingerprint()));
    assertThat(store.find(close.key()).orElseThrow().reservation().isClose()).isTrue();

    assertThat(store.reserve(request("used", issuedAt))).isInstanceOf(Granted.class);
    assertThat(store.reserveToClose(close("used", issuedAt))).isEqualTo(new Open("f"));
  }

  @Test
  void ofACloseAndARequestThatRaceExactlyOneIsGranted() throws Exception {
    ConsumeStore store = newStore();
    Instant issuedAt = afterTheSkew();
    CyclicBarrier start = new CyclicBarrier(2);
    ExecutorService other = Executors.newSingleThreadExecutor();
    try {
      for (int race = 0; race < 20; race++) {
        String id = "race " + race;
        Future<Boolean> closed =
            other.submit(
                () -> {
                  start.await(1, TimeUnit.MINUTES);
                  return store.reserveToClose(close(id, issuedAt)) instanceof Granted;
                });
        start.await(1, TimeUnit.MINUTES);
        boolean used = store.reserve(request(id, issuedAt)) instanceof Granted;
        assertThat(closed.get(1, TimeUnit.MINUTES)).isNotEqualTo(used);
      }
    } finally {
      other.shutdownNow();
    }
  }

  @Test
  void aCloseIsNotGrantedWithinTheSkewOfTheCreationOrBeforeItHoweverOld() {
    Instant before = Instant.now();
    ConsumeStore store = newStore();
    assertNotGranted(store, close("within", before.plus(SKEW)));
    assertNotGranted(store, close("long expired", before.minus(Duration.ofHours(1))));
  }

  @Test
  void afterARestoreOnlyAPermitIssuedMoreThanTheSkewLaterIsClosed() {
    ConsumeStore store = newStore();
    Instant issuedAt = afterTheSkew();
    awaitNextSecond();
    store.markRestored();
    assertNotGranted(store, close("within", issuedAt));
    assertThat(store.reserveToClose(close("later", afterTheSkew()))).isInstanceOf(Granted.class);
  }

  @Test
  void aPermitAsOldAsAPurgedOneIsNotClosed() {
    ConsumeStore store = newStore();
    Instant issuedAt = afterTheSkew();
    Reservation paid = request("paid", issuedAt);
    assertThat(store.reserve(paid)).isInstanceOf(Granted.class);
    assertThat(store.complete(paid.key(), Completion.effected("t-1", Response.json(201, "{}"))))
        .isTrue();
    assertThat(store.purge(issuedAt.plus(Duration.ofDays(3660)))).isEqualTo(1);
    assertThat(store.reserveToClose(close("paid", issuedAt))).isInstanceOf(Purged.class);
    assertThat(store.find(paid.key())).isEmpty();
  }

  @Test
  void anUnprotectedStoreTakesRequestsAndClosesOnlyWhatIsIssuedAfterItIsProtected() {
    ConsumeStore store = newStore();
    Instant issuedAt = afterTheSkew();
    store.markUnprotected();
    store.markUnprotected();
    assertThat(store.unprotectedUntil()).contains(Instant.MAX);
    assertNotGranted(store, close("next year", issuedAt.plus(Duration.ofDays(365))));
    assertThat(store.reserve(request("paid", issuedAt))).isInstanceOf(Granted.class);

    awaitNextSecond();
    Instant before = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    store.markProtected();
    Instant until = store.unprotectedUntil().orElseThrow();
    assertThat(until).isBetween(before, Instant.now());
    assertNotGranted(store, close("within", until.plus(SKEW)));
    assertThat(store.reserveToClose(close("later", until.plus(SKEW).plusSeconds(1))))
        .isInstanceOf(Granted.class);
  }

  private static void assertNotGranted(ConsumeStore store, Reservation close) {
    assertThat(store.reserveToClose(close)).as(close.permitId()).isInstanceOf(MaybeLost.class);
    assertThat(store.find(close.key())).isEmpty();
  }

  /** Marks are in whole seconds of the system's clock, and must differ from the creation's. */
  private static void awaitNextSecond() {
    long millis = 1001 - System.currentTimeMillis() % 1000;
    CompletableFuture.runAsync(
            () -> {}, CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS))
        .join();
  }

  /** Returns the first time of issue from which a permit cannot have been used yet. */
  private static Instant afterTheSkew() {
    return Instant.now().plus(SKEW).plusSeconds(1);
  }

  private static Reservation close(String id, Instant issuedAt) {
    return permit(id, issuedAt).forClose().build();
  }

  private static Reservation request(String id, Instant issuedAt) {
    return permit(id, issuedAt).fingerprint("f").build();
  }

  private static Reservation.Builder permit(String id, Instant issuedAt) {
    Instant now = Instant.now();
    return Reservation.builder("https://issuer.example", id)
        .issuedAt(issuedAt, SKEW)
        .reservedAt(issuedAt.isAfter(now) ? issuedAt : now)
        .expiresAt(issuedAt.plusSeconds(120));
  }
}
