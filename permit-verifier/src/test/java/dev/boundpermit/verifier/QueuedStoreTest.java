package dev.boundpermit.verifier;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.store.QueuedConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.testing.Await;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the verifier uses a store that takes its calls without blocking. */
@Timeout(60)
class QueuedStoreTest {
  private static final Response PAID = Response.json(201, "{}");

  private final RequestDraft draft = new RequestDraft("queued");
  private final ConsumeStore memory = MemoryConsumeStore.create();
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private volatile Reservation asked;
  private Function<Reservation, CompletableFuture<Optional<ReserveResult>>> reserving =
      reservation -> CompletableFuture.completedFuture(Optional.empty());
  private CompletableFuture<Optional<Boolean>> completing =
      CompletableFuture.completedFuture(Optional.empty());

  @Test
  void itsAnswersAreUsedWithNoBlockingCall() {
    reserving = r -> CompletableFuture.completedFuture(Optional.of(memory.reserve(r)));
    completing = CompletableFuture.completedFuture(Optional.of(false));

    assertThat(((Verified) verify()).effected("t-1", PAID).storeFailure().orElseThrow())
        .hasMessageContaining("no longer open");
    assertThat(TestVerifiers.brief(verify())).isEqualTo("refused 13 idempotency-conflict true");
    assertThat(calls).containsExactly("queueReserve", "queueComplete", "queueReserve");
  }

  @Test
  void anEmptyAnswerLeadsToTheBlockingCall() {
    assertThat(((Verified) verify()).effected("t-1", PAID).storeFailure()).isEmpty();

    assertThat(calls).containsExactly("queueReserve", "reserve", "queueComplete", "complete");
    assertThat(verify()).isInstanceOf(Repeat.class);
  }

  @Test
  void aReservationThatHasNotStartedByTheDeadlineIsWithdrawn() {
    CompletableFuture<Optional<ReserveResult>> waiting = new CompletableFuture<>();
    reserving = r -> waiting;

    assertThat(verify()).asString().contains("consume-store", "did not answer within 200 ms");
    assertThat(waiting).isCancelled();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneThatLandsLateIsCompletedAsNothingDoneEvenIfItsAnswerIsLost(boolean isLost) {
    CompletableFuture<Optional<ReserveResult>> started =
        new CompletableFuture<>() {
          @Override
          public boolean cancel(boolean mayInterrupt) {
            return false;
          }
        };
    reserving = r -> started;

    assertThat(verify()).isInstanceOf(CouldNotCheck.class);
    ReserveResult granted = memory.reserve(asked);
    if (isLost) {
      started.completeExceptionally(new ConsumeStoreException("the connection broke"));
    } else {
      started.complete(Optional.of(granted));
    }

    Await.eventually(() -> memory.find(asked.key()).orElseThrow().completion().isPresent());
    assertThat(memory.find(asked.key()).orElseThrow().completion().orElseThrow().outcome())
        .isEqualTo(Outcome.NOTHING_DONE);
  }

  @Test
  void aResultThatIsNotStoredInTimeIsStoredLater() {
    completing = new CompletableFuture<>();

    assertThat(((Verified) verify()).effected("t-1", PAID).storeFailure().orElseThrow())
        .hasMessageContaining("did not answer within 200 ms");

    Await.eventually(() -> memory.find(asked.key()).orElseThrow().completion().isPresent());
  }

  private Verdict verify() {
    ConsumeStore store =
        (ConsumeStore)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {QueuedConsumeStore.class},
                (proxy, method, arguments) -> {
                  calls.add(method.getName());
                  if (method.getName().equals("queueReserve")) {
                    asked = (Reservation) arguments[0];
                    return reserving.apply(asked);
                  }
                  return method.getName().equals("queueComplete")
                      ? completing
                      : method.invoke(memory, arguments);
                });
    return TestVerifiers.verify(
        draft, verifier -> verifier.store(store).storeDeadline(Duration.ofMillis(200)));
  }
}
