package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.StatusCheck;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.store.StoredReservation;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What was true when a check began may no longer be true when a slow dependency has answered. */
class SlowDependencyTest {
  private static final int PAST_EXPIRY_AND_SKEW = 121;

  private final Timeline time = new Timeline();
  private final Draft draft = time.draft().claim("jti", "p-1");
  private final ConsumeStore store = MemoryConsumeStore.create();

  @Test
  void aPermitThatRunsOutInAHookIsNotUsedUp() {
    Verdict verdict = verify(verifier().localPolicy(call -> passes(PAST_EXPIRY_AND_SKEW)));
    assertThat(Recipient.brief(verdict)).isEqualTo("refused 13 expired");
    assertThat(record()).isEmpty();
  }

  @Test
  void aPermitThatRunsOutInTheStoreIsConfirmedAsNothingDone() {
    Verdict verdict =
        verify(
            verifier()
                .confirmationKey(SigningKey.generate())
                .store(new WatchedStore(store, reservation -> time.pass(PAST_EXPIRY_AND_SKEW))));
    assertThat(Recipient.brief(verdict)).isEqualTo("refused 13 expired");
    var completion = record().orElseThrow().completion().orElseThrow();
    assertThat(completion.outcome()).isEqualTo(Outcome.NOTHING_DONE);
    assertThat(((Refused) verdict).response().headers().get("AADP-Confirmation"))
        .containsExactly(completion.confirmation().orElseThrow());
  }

  @Test
  void trustInAnIssuerThatEndsDuringAHookIsNotExtended() {
    draft.trusted("not_after", Instant.ofEpochSecond(time.now() + 5).toString());
    assertThat(Recipient.brief(verify(verifier().localPolicy(call -> passes(6)))))
        .isEqualTo("refused 13 expired");
  }

  @Test
  void aPermitThatIsRevokedDuringASlowHookIsRefused() {
    DecisionVectors.statusChecked(draft);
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
    assertThat(Recipient.brief(verdict)).isEqualTo("refused 10 stale-policy");
  }

  private boolean passes(int seconds) {
    time.pass(seconds);
    return true;
  }

  private PermitVerifier.Builder verifier() {
    return Recipient.of(draft).clock(time).store(store);
  }

  private Verdict verify(PermitVerifier.Builder verifier) {
    return verifier.build().verify(draft.wire().request());
  }

  private Optional<StoredReservation> record() {
    return Reservations.in(store).find(Setup.ISSUER, "p-1");
  }
}
