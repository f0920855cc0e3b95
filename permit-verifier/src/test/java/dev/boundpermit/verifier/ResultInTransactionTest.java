package dev.boundpermit.verifier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.audit.MemoryAuditSink;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.testing.ChangedStore;
import dev.boundpermit.verifier.testing.TestVerifiers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A result that was written in the application's transaction, which a test commits or not. */
class ResultInTransactionTest {
  private static final Response PAID = Response.json(201, "{}");

  private final ConsumeStore records = MemoryConsumeStore.create();
  private final MemoryAuditSink log = MemoryAuditSink.create();
  private volatile String key;
  private volatile Completion written;
  private ConsumeStore store =
      ChangedStore.of(
          records,
          "completeIn",
          arguments -> {
            key = (String) arguments[1];
            written = (Completion) arguments[2];
            return null;
          });

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void afterACommitNoLaterReportCanDenyIt(boolean hasLostItsBody) {
    Verified verified = preparedInATransaction();
    assertThat(records.complete(key, hasLostItsBody ? written.withoutBody() : written)).isTrue();

    Conclusion conclusion = verified.nothingDone(PAID);

    assertThat(conclusion.outcome()).isEqualTo(Outcome.EFFECTED);
    assertThat(conclusion.storeFailure()).isEmpty();
    assertThat(log.events())
        .anyMatch(event -> "in-transaction".equals(event.members().get("stored")));
    assertThatIllegalStateException().isThrownBy(() -> verified.effected(null, "t-2", PAID));
  }

  @ParameterizedTest
  @CsvSource({"true, EFFECT_UNKNOWN", "false, NOTHING_DONE"})
  void afterARollbackNoEffectIsConfirmed(boolean claimsAnEffect, Outcome stored) {
    Verified verified = preparedInATransaction();

    Conclusion conclusion =
        claimsAnEffect ? verified.effected("t-1", PAID) : verified.nothingDone(PAID);

    assertThat(conclusion.outcome()).isEqualTo(stored);
    assertThat(conclusion.storeFailure()).isEmpty();
    assertThat(records.find(key).orElseThrow().completion().orElseThrow().outcome())
        .isEqualTo(stored);
  }

  @Test
  void aCommitThatLandsBetweenTheLookAndTheWriteStillCounts() {
    store = ChangedStore.of(store, "complete", arguments -> !records.complete(key, written));

    assertThat(preparedInATransaction().nothingDone(PAID).outcome()).isEqualTo(Outcome.EFFECTED);
  }

  @Test
  void anotherResultInTheRecordIsNotTakenForTheCommit() {
    Verified verified = preparedInATransaction();
    assertThat(records.complete(key, Completion.nothingDone(PAID))).isTrue();

    Conclusion conclusion = verified.effected("t-1", PAID);

    assertThat(conclusion.outcome()).isEqualTo(Outcome.EFFECT_UNKNOWN);
    assertThat(conclusion.storeFailure()).isPresent();
  }

  private Verified preparedInATransaction() {
    Verified verified =
        (Verified)
            TestVerifiers.verify(
                new RequestDraft("joined"), verifier -> verifier.store(store).audit(log));
    assertThat(verified.effected(null, "t-1", PAID).outcome()).isEqualTo(Outcome.EFFECTED);
    return verified;
  }
}
