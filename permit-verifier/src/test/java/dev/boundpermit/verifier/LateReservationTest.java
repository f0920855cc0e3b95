package dev.boundpermit.verifier;

import static dev.boundpermit.verifier.testing.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.audit.MemoryAuditSink;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.StoredReservation;
import dev.boundpermit.verifier.testing.ChangedStore;
import dev.boundpermit.verifier.testing.InterceptedStore;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A store that answers after the verifier has given up. */
@Timeout(60)
class LateReservationTest {
  private final RequestDraft draft = new RequestDraft("late");
  private final ConsumeStore store = MemoryConsumeStore.create();
  private final PermitVerifier healthy = TestVerifiers.of(draft).store(store).build();
  private final CompletableFuture<Boolean> wakes = new CompletableFuture<>();
  private final CompletableFuture<Reservation> arrived = new CompletableFuture<>();
  private final MemoryAuditSink log = MemoryAuditSink.create();
  private final AtomicInteger looks = new AtomicInteger();

  @Test
  void aReservationThatLandsLateIsCompletedAsNothingDone() {
    assertThat(verifyOn(this::hang))
        .asString()
        .contains("consume-store", "did not answer within 300 ms");
    wakes.complete(true);
    assertThat(settled().outcome()).isEqualTo(Outcome.NOTHING_DONE);
  }

  @Test
  void soIsOneWhoseAnswerWasLost() {
    assertThat(
            verifyOn(
                reservation -> {
                  arrived.complete(reservation);
                  throw new ConsumeStoreException(
                      "the connection broke after " + store.reserve(reservation));
                }))
        .isInstanceOf(CouldNotCheck.class);
    assertThat(settled().outcome()).isEqualTo(Outcome.NOTHING_DONE);
  }

  @Test
  void aRetryThatWasGrantedMeanwhileIsLeftToItsOwner() {
    RequestDraft later = new RequestDraft("later");
    PermitVerifier broken =
        verifierOn(
            reservation -> {
              if (reservation.permitId().equals(later.claims.get("jti"))) {
                arrived.complete(reservation);
                assertThat(store.reserve(reservation)).isInstanceOf(ReserveResult.Granted.class);
              }
              throw new ConsumeStoreException("down");
            });
    Verified retry = (Verified) healthy.verify(draft.wire().request());
    assertThat(broken.verify(draft.wire().request())).isInstanceOf(CouldNotCheck.class);
    // They are followed up in order, so once this one is completed the first has been looked at.
    assertThat(broken.verify(later.wire().request())).isInstanceOf(CouldNotCheck.class);
    assertThat(settled().outcome()).isEqualTo(Outcome.NOTHING_DONE);
    assertThat(retry.effected("t-1", Response.json(201, "{}")).storeFailure()).isEmpty();
  }

  @Test
  void aStoreThatIsStillDownOrStillWritingIsAskedAgain() {
    loseTheConnection(
        () -> {
          int look = looks.incrementAndGet();
          if (look == 1) {
            throw new ConsumeStoreException("still down");
          } else if (look == 3) {
            assertThat(store.reserve(arrived.join())).isInstanceOf(ReserveResult.Granted.class);
          }
        });
    assertThat(settled().outcome()).isEqualTo(Outcome.NOTHING_DONE);
    eventually(() -> log.events().size() == 2);
    assertThat(log.events().get(1).members())
        .containsEntry("outcome", Outcome.NOTHING_DONE.code())
        .containsEntry("stored", "yes");
    assertNoLookAfter(3);
  }

  @Test
  void aReservationPastItsDeadlineIsInterrupted() {
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();

    assertThat(
            verifyOn(
                reservation -> {
                  try {
                    new CountDownLatch(1).await();
                  } catch (InterruptedException e) {
                    interrupted.complete(true);
                  }
                  throw new ConsumeStoreException("interrupted");
                }))
        .isInstanceOf(CouldNotCheck.class);
    assertThat(interrupted.join()).isTrue();
  }

  @Test
  void aStoreThatHangsOnAResultOrFailsItsProbeSaysSoInTime() {
    ConsumeStore hanging = ChangedStore.of(store, "complete", arguments -> wakes.join());
    ConsumeStore full =
        ChangedStore.of(
            hanging,
            "checkWritable",
            arguments -> {
              throw new ConsumeStoreException("full");
            });
    PermitVerifier verifier =
        TestVerifiers.of(draft).store(full).storeDeadline(Duration.ofMillis(500)).build();

    Verified verified = (Verified) verifier.verify(draft.wire().request());

    assertThat(verified.effected("t-1", Response.json(201, "{}")).storeFailure().orElseThrow())
        .hasMessageContaining("did not answer");
    wakes.complete(true);
    assertThatThrownBy(verifier::checkStore).hasMessage("full");
  }

  @Test
  void oneThatNeverLandsIsGivenUpAndThePermitStillWorks() {
    loseTheConnection(looks::incrementAndGet);
    assertNoLookAfter(8);
    assertThat(healthy.verify(draft.wire().request())).isInstanceOf(Verified.class);
  }

  private void loseTheConnection(Runnable beforeFind) {
    Consumer<Reservation> breaks =
        reservation -> {
          arrived.complete(reservation);
          throw new ConsumeStoreException("the connection broke");
        };
    assertThat(
            TestVerifiers.verify(
                draft,
                builder ->
                    builder.store(new InterceptedStore(store, breaks, beforeFind)).audit(log)))
        .isInstanceOf(CouldNotCheck.class);
  }

  private void assertNoLookAfter(int last) {
    eventually(() -> looks.get() >= last);
    // Every verifier looks at the same interval, so three looks by another span two more by this.
    AtomicInteger controlLooks = new AtomicInteger();
    Consumer<Reservation> down =
        reservation -> {
          throw new ConsumeStoreException("down");
        };
    ConsumeStore control =
        new InterceptedStore(MemoryConsumeStore.create(), down, controlLooks::incrementAndGet);
    assertThat(TestVerifiers.verify(draft, builder -> builder.store(control)))
        .isInstanceOf(CouldNotCheck.class);
    eventually(() -> controlLooks.get() >= 3);
    assertThat(looks).hasValue(last);
  }

  private void hang(Reservation reservation) {
    arrived.complete(reservation);
    assertThat(wakes.join()).isTrue();
  }

  private PermitVerifier verifierOn(Consumer<Reservation> before) {
    return TestVerifiers.of(draft)
        .store(new InterceptedStore(store, before))
        .storeDeadline(Duration.ofMillis(300))
        .build();
  }

  private Verdict verifyOn(Consumer<Reservation> before) {
    return verifierOn(before).verify(draft.wire().request());
  }

  private Completion settled() {
    eventually(() -> completion().isPresent());
    return completion().orElseThrow();
  }

  private Optional<Completion> completion() {
    return store.find(arrived.join().key()).flatMap(StoredReservation::completion);
  }
}
