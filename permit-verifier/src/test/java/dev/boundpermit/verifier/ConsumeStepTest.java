package dev.boundpermit.verifier;

import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.NOW;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 13 in SPEC.md, and changes one thing in a valid request.
 */
class ConsumeStepTest {
  private final ConsumeStore store = MemoryConsumeStore.create();

  @Test
  void aStoreThatIsFullIsCouldNotCheck() {
    ConsumeStore full = MemoryConsumeStore.withCapacity(1);
    assertThat(verdictOf(draft(), v -> v.store(full))).isEqualTo("verified");
    assertThat(verdictOf(new RequestDraft("another"), v -> v.store(full)))
        .isEqualTo("could-not-check consume-store");
  }

  @Test
  void aPermitAsOldAsAPurgedRecordIsExpired() {
    complete();
    assertThat(store.purge(Instant.ofEpochSecond(EXP + 61))).isOne();
    assertThat(verdictOf(draft(), v -> v.store(store))).isEqualTo("refused 13 expired");
  }

  @Test
  void theSameRequestNotCompletedIsARetryableConflict() {
    assertThat(verdictOf(draft(), v -> v.store(store))).isEqualTo("verified");
    assertThat(verdictOf(draft(), v -> v.store(store)))
        .isEqualTo("refused 13 idempotency-conflict true");
  }

  @Test
  void theSameRequestCompletedIsARepeatEvenWithANewSignature() {
    complete();
    assertThat(verdictOf(draft().at(NOW + 1), v -> v.store(store))).isEqualTo("repeat");
  }

  @Test
  void anotherRequestIsAConflictThatIsNotRetryable() {
    assertThat(verdictOf(draft(), v -> v.store(store))).isEqualTo("verified");
    assertThat(verdictOf(draft().body(CANONICAL), v -> v.store(store)))
        .isEqualTo("refused 13 idempotency-conflict false");
  }

  @Test
  void aRequestThatFailsEarlierLeavesThePermitAsGoodAsItWas() {
    assertThat(verdictOf(draft().target("/v1/refunds"), v -> v.store(store)))
        .isEqualTo("refused 9 action-mismatch");
    assertThat(verdictOf(draft(), v -> v.store(store))).isEqualTo("verified");
  }

  private void complete() {
    ((Verified) TestVerifiers.verify(draft(), v -> v.store(store)))
        .effected("t-1", Response.json(201, "{}"));
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 13");
  }
}
