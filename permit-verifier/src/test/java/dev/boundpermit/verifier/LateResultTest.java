package dev.boundpermit.verifier;

import static dev.boundpermit.verifier.testing.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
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
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store that goes down while an action is being carried out. */
@Timeout(60)
class LateResultTest {
  private static final Response CREATED = Response.json(201, "{}");

  private final RequestDraft draft = new RequestDraft("late");
  private final FailingStore store = new FailingStore();
  private final MemoryAuditSink log = MemoryAuditSink.create();
  private final PermitVerifier verifier = TestVerifiers.of(draft).store(store).audit(log).build();

  @Test
  void theResultIsStoredOnceTheStoreIsBackAndARetryGetsIt() {
    Conclusion first = pay(draft, CREATED);
    assertThat(verifier.verify(draft.wire().request())).isInstanceOf(Refused.class);
    store.refuses = key -> false;
    eventually(() -> storedInAudit().size() == 2);
    assertThat(storedInAudit()).containsExactly("unknown", "yes");
    assertThat(((Repeat) verifier.verify(draft.wire().request())).response())
        .isEqualTo(first.response());
  }

  @Test
  void anOperatorsResolutionStands() {
    pay(draft, CREATED);
    StoredReservation resolved = Reservations.in(store).resolveAsNothingDone(unfinished().get(0));
    recover();
    assertThat(store.find(resolved.reservation().key()).flatMap(StoredReservation::completion))
        .map(Completion::outcome)
        .contains(Outcome.NOTHING_DONE);
  }

  @Test
  void aRecordThatAnotherRequestMadeAfterALossIsLeftToIt() {
    pay(draft, CREATED);
    store.records = MemoryConsumeStore.create();
    Verified other = (Verified) verifier.verify(draft.wire().request());
    recover();
    assertThat(other.effected("t-2", CREATED).storeFailure()).isEmpty();
  }

  @Test
  void aResultThatTheStoreNeverTakesDoesNotHoldUpTheNext() {
    pay(draft, CREATED);
    String stuck = unfinished().get(0).reservation().key();
    pay(new RequestDraft("next"), CREATED);
    store.refuses = stuck::equals;
    eventually(() -> unfinished().size() == 1);
    store.refuses = key -> false;
    eventually(() -> unfinished().isEmpty());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aResultIsLoggedAsStoredOnlyIfTheRecordHoldsThatVeryResult(boolean holdsIt) {
    Conclusion first = pay(draft, CREATED);
    Completion found = holdsIt ? first.whole : Completion.nothingDone(CREATED);
    assertThat(store.records.complete(unfinished().get(0).reservation().key(), found)).isTrue();

    recover();

    assertThat(log.events())
        .filteredOn(
            event -> event.toJson().contains("t-1") && "yes".equals(event.members().get("stored")))
        .hasSize(holdsIt ? 1 : 0);
  }

  @Test
  void noMoreThanSixteenMebibytesWait() {
    Response large = Response.json(201, '"' + "x".repeat(255 << 10) + '"');
    for (int i = 0; i < 70; i++) {
      pay(new RequestDraft("large-" + i), large);
    }
    recover();
    // Each body is counted in base64, as 340 KiB, so 47 fit.
    assertThat(unfinished()).hasSize(70 - 47);
  }

  @CanIgnoreReturnValue
  private Conclusion pay(RequestDraft request, Response response) {
    Conclusion conclusion =
        ((Verified) verifier.verify(request.wire().request())).effected("t-1", response);
    assertThat(conclusion.storeFailure()).isPresent();
    return conclusion;
  }

  /** Brings the store back, and waits for a result that is behind all the others in the queue. */
  private void recover() {
    RequestDraft last = new RequestDraft("last");
    Verified verified = (Verified) verifier.verify(last.wire().request());
    String key =
        unfinished().stream()
            .map(StoredReservation::reservation)
            .filter(each -> each.permitId().equals(last.claims.get("jti")))
            .findFirst()
            .orElseThrow()
            .key();
    store.refuses = key::equals;
    assertThat(verified.effected("t-3", CREATED).storeFailure()).isPresent();
    // It has been put last twice by then, so every other one has had its turn.
    int before = store.refusals.get();
    eventually(() -> store.refusals.get() >= before + 2);
    store.refuses = any -> false;
    eventually(() -> store.find(key).flatMap(StoredReservation::completion).isPresent());
  }

  private List<StoredReservation> unfinished() {
    return store.unsettled("", 100);
  }

  private List<Object> storedInAudit() {
    return log.events().stream()
        .map(event -> event.members().get("stored"))
        .filter(Objects::nonNull)
        .map(Object.class::cast)
        .toList();
  }

  /** A real store that refuses the results of some records, and at first of all. */
  private static final class FailingStore implements ConsumeStore {
    final AtomicInteger refusals = new AtomicInteger();
    volatile ConsumeStore records = MemoryConsumeStore.create();
    volatile Predicate<String> refuses = key -> true;

    @Override
    public boolean complete(String key, Completion completion) {
      if (refuses.test(key)) {
        refusals.incrementAndGet();
        throw new ConsumeStoreException("down");
      }
      return records.complete(key, completion);
    }

    @Override
    public ReserveResult reserve(Reservation reservation) {
      return records.reserve(reservation);
    }

    @Override
    public boolean resolve(String key, Completion completion, Instant now) {
      return records.resolve(key, completion, now);
    }

    @Override
    public Optional<StoredReservation> find(String key) {
      return records.find(key);
    }

    @Override
    public List<StoredReservation> unsettled(String afterKey, int most) {
      return records.unsettled(afterKey, most);
    }

    @Override
    public long purge(Instant now) {
      return records.purge(now);
    }
  }
}
