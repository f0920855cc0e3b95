package dev.boundpermit.verifier;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.store.StoredReservation;
import dev.boundpermit.verifier.testing.InterceptedStore;
import dev.boundpermit.verifier.testing.TestClock;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What was true when a check began may no longer be true when a slow dependency has answered. */
class SlowDependencyTest {
  private static final int PAST_EXPIRY_AND_SKEW = 121;

  private final TestClock time = new TestClock();
  private final RequestDraft draft = time.draft().claim("jti", "p-1");
  private final ConsumeStore store = MemoryConsumeStore.create();

  @Test
  void aPermitThatRunsOutInAHookIsNotUsedUp() {
    Verdict verdict = verify(verifier().localPolicy(call -> passes(PAST_EXPIRY_AND_SKEW)));
    assertThat(TestVerifiers.brief(verdict)).isEqualTo("refused 13 expired");
    assertThat(record()).isEmpty();
  }

  @Test
  void aPermitThatRunsOutInTheStoreIsConfirmedAsNothingDone() {
    Verdict verdict =
        verify(
            verifier()
                .confirmationKey(SigningKey.generate())
                .store(
                    new InterceptedStore(store, reservation -> time.pass(PAST_EXPIRY_AND_SKEW))));
    assertThat(TestVerifiers.brief(verdict)).isEqualTo("refused 13 expired");
    var completion = record().orElseThrow().completion().orElseThrow();
    assertThat(completion.outcome()).isEqualTo(Outcome.NOTHING_DONE);
    assertThat(((Refused) verdict).response().headers().get("AADP-Confirmation"))
        .containsExactly(completion.confirmation().orElseThrow());
  }

  @Test
  void trustInAnIssuerThatEndsDuringAHookIsNotExtended() {
    draft.trusted("not_after", Instant.ofEpochSecond(time.now() + 5).toString());
    assertThat(TestVerifiers.brief(verify(verifier().localPolicy(call -> passes(6)))))
        .isEqualTo("refused 13 expired");
  }

  @Test
  void aPermitThatIsRevokedDuringASlowHookIsRefused() {
    draft.statusChecked();
    long revokedAt = time.now() + 10;
    Verdict verdict =
        verify(
            verifier()
                .statusCheck(
                    call ->
                        time.now() < revokedAt
                            ? StatusCheck.Status.CURRENT
                            : StatusCheck.Status.STALE_POLICY)
                .localPolicy(call -> passes(50)));
    assertThat(TestVerifiers.brief(verdict)).isEqualTo("refused 10 stale-policy");
  }

  private boolean passes(int seconds) {
    time.pass(seconds);
    return true;
  }

  private PermitVerifier.Builder verifier() {
    return TestVerifiers.of(draft).clock(time).store(store);
  }

  private Verdict verify(PermitVerifier.Builder verifier) {
    return verifier.build().verify(draft.wire().request());
  }

  private Optional<StoredReservation> record() {
    return Reservations.in(store).find(Baseline.ISSUER, "p-1");
  }
}
