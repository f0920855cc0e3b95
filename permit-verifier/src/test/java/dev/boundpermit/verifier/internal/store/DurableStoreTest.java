package dev.boundpermit.verifier.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.testing.Await;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What the stores' shared logic asks of a database that a test stands in for. */
@Timeout(60)
class DurableStoreTest {
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private final Deque<Object> completions = new ArrayDeque<>(List.of(true, false));
  private final CompletableFuture<Boolean> databaseIsFree = new CompletableFuture<>();
  private int failingProbes;
  private int purged;

  @Test
  void aHealthCheckLooksForALossAndWritesAndPurgesOnlyToMakeRoom() {
    DurableStore store = store(0);
    store.checkWritable(Instant.now(), 5);
    assertThat(calls).containsExactly("marks", "probeWrite");

    failingProbes = 1;
    assertThatThrownBy(() -> store.checkWritable(Instant.now(), 5)).hasMessage("full");
    purged = 1;
    failingProbes = 2;
    assertThatThrownBy(() -> store.checkWritable(Instant.now(), 5)).hasMessage("full");
    failingProbes = 1;
    store.checkWritable(Instant.now(), 5);
  }

  @Test
  void withNoBatchesAResultGoesStraightToTheDatabase() {
    Completion paid = Completion.effected("t", Response.json(201, "{}"));

    assertThat(store(0).complete("a", paid)).isTrue();
    assertThat(store(0).complete("a", paid)).isFalse();
  }

  @Test
  void aReservationWhoseCallerIsInterruptedOrWaitsTooLongIsNeverMade() throws Exception {
    DurableStore store = store(1);
    Instant now = Instant.now();
    Reservation reservation =
        Reservation.builder("bank", "a").fingerprint("f").reservedAt(now).expiresAt(now).build();
    FutureTask<ReserveResult> interrupted = new FutureTask<>(() -> store.reserve(reservation));
    Thread caller = new Thread(interrupted);
    caller.start();
    Await.eventually(() -> caller.getState() == Thread.State.TIMED_WAITING);
    caller.interrupt();

    assertThatThrownBy(interrupted::get).hasMessageContaining("nobody waits");
    assertThatThrownBy(() -> store.reserve(reservation)).hasMessageContaining("busy");
    databaseIsFree.complete(true);
    Await.eventually(() -> calls.contains("a batch of 0"));
  }

  @Test
  void aServingStoreLooksForALossAtOnceAndAgainWhileIdleAndAnOperatorsNever() {
    DurableStoreSettings settings = new DurableStoreSettings();
    settings.forOperator = true;
    var unused = settings.open(records(0), false);
    assertThat(calls).isEmpty();

    settings.forOperator = false;
    DurableStore store = settings.open(records(0), false);
    AtomicInteger marked = new AtomicInteger();
    UnprotectedMark mark = new UnprotectedMark(marked::incrementAndGet);
    UnprotectedMark late = new UnprotectedMark(marked::incrementAndGet);
    mark.set();
    late.setWhenPossible();
    assertThat(calls).containsExactly("marks");
    assertThat(marked).hasValue(2);

    Await.eventually(() -> calls.contains("dropBodies") && marked.get() == 4);
    assertThat(calls).startsWith("marks", "marks", "dropBodies");
    store.stopMaintenance();
    mark.stopRenewing();
    late.stopRenewing();
  }

  private DurableStore store(int batchesAtOnce) {
    return new DurableStore(
        records(batchesAtOnce), Duration.ZERO, Duration.ofMillis(250), Clock.systemUTC(), false);
  }

  private DurableRecords records(int batchesAtOnce) {
    return (DurableRecords)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {DurableRecords.class},
            (proxy, method, arguments) ->
                method.getName().equals("batchesAtOnce")
                    ? (Object) batchesAtOnce
                    : answer(method.getName(), arguments));
  }

  private Object answer(String method, Object[] arguments) {
    calls.add(method);
    if (method.equals("probeWrite") && failingProbes > 0) {
      failingProbes--;
      throw new ConsumeStoreException("full");
    } else if (method.equals("send")) {
      databaseIsFree.join();
      calls.add("a batch of " + ((Batch) ((Supplier<?>) arguments[0]).get()).size());
    }
    return switch (method) {
      case "marks" -> new DurableRecords.LossMarks(0, 0, "", "", "");
      case "purge" -> purged;
      case "complete" -> completions.remove();
      case "dropBodies" -> false;
      default -> null;
    };
  }
}
