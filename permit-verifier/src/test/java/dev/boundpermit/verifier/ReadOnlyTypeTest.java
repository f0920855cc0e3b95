package dev.boundpermit.verifier;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.testing.TestClock;
import dev.boundpermit.verifier.testing.TestVerifiers;
import org.junit.jupiter.api.Test;

/** What becomes of the record of a request whose type changes nothing. */
class ReadOnlyTypeTest {
  private static final Response TIMED_OUT = Response.json(504, "{}");

  private final TestClock clock = new TestClock();
  private final ConsumeStore store = MemoryConsumeStore.create();

  @Test
  void aTimeoutStaysUnknownAndIsRepeatedButNeedsNoOperator() {
    RequestDraft read = read();

    Conclusion conclusion = ((Verified) verify(read)).effectUnknown(TIMED_OUT);

    assertThat(conclusion.outcome()).isEqualTo(Outcome.EFFECT_UNKNOWN);
    assertThat(((Repeat) verify(read)).response()).isEqualTo(conclusion.response());
    assertThat(Reservations.in(store).unsettled()).isEmpty();
  }

  @Test
  void aReadThatOutlivesItsRecordDoesNotCompleteALaterPermitWithItsId() {
    Verified slow = (Verified) verify(read().claim("jti", "reused"));
    clock.pass(200);
    RequestDraft payment = clock.draft().claim("jti", "reused");
    Verified paying = (Verified) verify(payment);

    assertThat(slow.effectUnknown(TIMED_OUT).storeFailure()).isPresent();

    assertThat(paying.effected("t-1", Response.json(201, "{}")).storeFailure()).isEmpty();
    assertThat(((Repeat) verify(payment)).response().status()).isEqualTo(201);
  }

  @Test
  void aReadThatOutlivesOnlyItsPermitIsStored() {
    Verified slow = (Verified) verify(read());
    clock.pass(70);

    assertThat(slow.effectUnknown(TIMED_OUT).storeFailure()).isEmpty();
  }

  private RequestDraft read() {
    return clock.draft().type(Baseline.TRANSFER, "read_only", true);
  }

  private Verdict verify(RequestDraft draft) {
    return TestVerifiers.verify(draft, verifier -> verifier.store(store).clock(clock));
  }
}
