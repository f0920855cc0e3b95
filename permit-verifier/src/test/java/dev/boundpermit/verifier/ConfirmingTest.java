package dev.boundpermit.verifier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.ConfirmationDraft;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.StoredReservation;
import dev.boundpermit.verifier.testing.InterceptedStore;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** What the recipient signs, against tokens that are written from the protocol. */
class ConfirmingTest {
  private static final Response PAID = Response.json(201, "{}");

  private final RequestDraft draft = new RequestDraft("confirming");
  private final ConfirmationDraft due = new ConfirmationDraft(draft);
  private final ConsumeStore store = MemoryConsumeStore.create();
  private final PermitVerifier.Builder verifier =
      TestVerifiers.of(draft).store(store).confirmationKey(TestKey.RECIPIENT.signingKey());
  private final Reservations operator =
      Reservations.in(store).withConfirmationKey(TestKey.RECIPIENT.signingKey());

  @Test
  void anEffectIsConfirmedAndItsRepeatCarriesTheSameToken() {
    Response first = verified().effected("t-1", PAID).response();
    assertIsDue(first);
    draft.at(Baseline.NOW + 9);
    assertThat(((Repeat) verify()).response()).isEqualTo(first);
  }

  @Test
  void nothingDoneIsARefusalAtStepThirteen() {
    due.refused(13, "local-policy");
    assertIsDue(verified().nothingDone(PAID).response());
  }

  @Test
  void aRefusalAtStepNineNamesNoAction() {
    ConfirmationDraft other =
        new ConfirmationDraft(draft.body("{}"))
            .refused(9, "action-mismatch")
            .without("action_digest");
    due.claims.clear();
    due.claims.putAll(other.claims);
    assertIsDue(((Refused) verify()).response());
  }

  @Test
  void aLaterRefusalNamesEverything() {
    verifier.localPolicy(call -> false);
    due.refused(12, "local-policy");
    assertIsDue(((Refused) verify()).response());
  }

  @Test
  void aStoreThatIsDownIsNamedAndNoOtherHookIs() {
    verifier.store(
        new InterceptedStore(
            store,
            reservation -> {
              throw new IllegalStateException("down");
            }));
    due.outcome("refused").claim("dependency", "consume-store");
    assertIsDue(((CouldNotCheck) verify()).response());
    verifier.localPolicy(
        call -> {
          throw new IllegalStateException("down");
        });
    assertThat(((CouldNotCheck) verify()).response().headers())
        .doesNotContainKey("AADP-Confirmation");
  }

  @Test
  void anUnauthenticatedCallerGetsNoSignature() {
    draft.presenter = TestKey.UNTRUSTED;
    assertThat(((Refused) verify()).response().headers()).doesNotContainKey("AADP-Confirmation");
  }

  @Test
  void anOperatorResolvesAnUnknownEffectOnceAndRepeatsGetThat() {
    Response unknown = verified().effectUnknown(Response.json(504, "{}")).response();
    assertThat(token(unknown).claims()).containsEntry("outcome", "effect-unknown");
    StoredReservation record = operator.unsettled().findFirst().orElseThrow();
    operator.resolveAsEffected(record, "t-1");
    assertIsDue(((Repeat) verify()).response());
    assertThat(operator.unsettled()).isEmpty();
    assertThatIllegalStateException().isThrownBy(() -> operator.resolveAsNothingDone(record));
  }

  @Test
  void aResultThatComesAfterTheOperatorReachesItsCallerAndSaysThatItIsNotStored() {
    Verified verified = verified();
    operator.unsettled().forEach(operator::resolveAsNothingDone);
    Conclusion conclusion = verified.effected("t-1", PAID);
    assertIsDue(conclusion.response());
    assertThat(conclusion.storeFailure()).get().asString().contains("no longer open");
    assertThat(((Repeat) verify()).completion().outcome()).isEqualTo(Outcome.NOTHING_DONE);
  }

  @Test
  void anOperatorSeesEveryPage() {
    for (int i = 0; i < 1001; i++) {
      assertThat(
              store.reserve(
                  Reservation.builder("i", "p" + i)
                      .fingerprint("f")
                      .expiresAt(Instant.ofEpochSecond(Baseline.EXP))
                      .reservedAt(Instant.ofEpochSecond(Baseline.NOW))
                      .build()))
          .isInstanceOf(ReserveResult.Granted.class);
    }
    assertThat(operator.unsettled().map(record -> record.reservation().permitId()))
        .hasSize(1001)
        .doesNotHaveDuplicates();
  }

  private Verdict verify() {
    return verifier.build().verify(draft.wire().request());
  }

  private Verified verified() {
    return (Verified) verify();
  }

  private static CompactJws token(Response response) {
    return CompactJws.parse(
        String.join(",", response.headers().get("AADP-Confirmation")), JsonLimits.DEFAULT);
  }

  private void assertIsDue(Response response) {
    CompactJws written = CompactJws.parse(due.token(), JsonLimits.DEFAULT);
    assertThat(token(response).header()).isEqualTo(written.header());
    assertThat(token(response).claims()).isEqualTo(written.claims());
    assertThat(token(response).isSignedBy(TestKey.RECIPIENT.signingKey().verificationKey()))
        .isTrue();
  }
}
