package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.signedrequests.Baseline.IAT;
import static dev.boundpermit.signedrequests.Baseline.NOW;
import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.PresenterKeys;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 8 in SPEC.md, and changes one thing in a valid request.
 */
class SignatureStepTest {
  @Test
  void thePermitHasCnfJkt() {
    assertThat(verdictOf(draft().claim("cnf", ABSENT))).isEqualTo("refused 8 binding-incomplete");
  }

  @Test
  void bothSignatureFieldsArePresent() {
    assertThat(verdictOf(draft().sent(w -> w.remove("Signature"))))
        .isEqualTo("refused 8 request-signature-missing");
    assertThat(verdictOf(draft().sent(w -> w.remove("Signature-Input"))))
        .isEqualTo("refused 8 request-signature-missing");
  }

  @Test
  void bothParseAsDictionaries() {
    assertThat(verdictOf(draft().sent(w -> w.set("Signature", "("))))
        .isEqualTo("refused 8 request-signature-invalid");
  }

  @Test
  void someSignatureHasAKeyid() {
    assertThat(verdictOf(draft().parameter("keyid", ABSENT)))
        .isEqualTo("refused 8 binding-incomplete");
  }

  @Test
  void someKeyidIsCnfJkt() {
    assertThat(verdictOf(draft().parameter("keyid", TestKey.UNTRUSTED.thumbprint())))
        .isEqualTo("refused 8 presenter-key-mismatch");
  }

  @Test
  void itCoversTheSevenComponentsAndHasCreated() {
    for (String component : RequestDraft.REQUIRED_COMPONENTS) {
      RequestDraft partial = draft();
      partial.covered.remove(component);
      assertThat(verdictOf(partial)).isEqualTo("refused 8 binding-incomplete");
    }
    assertThat(verdictOf(draft().parameter("created", ABSENT)))
        .isEqualTo("refused 8 binding-incomplete");
  }

  @Test
  void idempotencyKeyIsTheJtiQuotedOrBare() {
    assertThat(verdictOf(draft().claim("jti", "p-1").field("Idempotency-Key", "p-1")))
        .isEqualTo("verified");
    assertThat(verdictOf(draft().claim("jti", "p-1").field("Idempotency-Key", "p-2")))
        .isEqualTo("refused 8 binding-incomplete");
  }

  @Test
  void theRecipientFindsAKeyForThatThumbprint() {
    assertThat(verdictOf(draft().trust("presenter_keys", array())))
        .isEqualTo("could-not-check presenter-key-directory");
  }

  @Test
  void theKeyThatItFoundHasThatThumbprint() {
    PresenterKeys wrong = lookup -> Optional.of(JsonTrees.write(TestKey.UNTRUSTED.jwk()));
    assertThat(verdictOf(draft().trust("presenter_keys", array()), v -> v.presenterKeys(wrong)))
        .isEqualTo("refused 8 presenter-key-mismatch");
  }

  @Test
  void algIfPresentIsEd25519() {
    assertThat(verdictOf(draft().parameter("alg", ABSENT))).isEqualTo("verified");
    assertThat(verdictOf(draft().parameter("alg", "hmac-sha256")))
        .isEqualTo("refused 8 request-signature-invalid");
  }

  @Test
  void createdAndExpiresAreWithinTheSkew() {
    assertThat(verdictOf(draft().parameter("created", IAT - 61)))
        .isEqualTo("refused 8 request-signature-invalid");
    assertThat(verdictOf(draft().parameter("created", NOW + 60))).isEqualTo("verified");
    assertThat(verdictOf(draft().parameter("created", NOW + 61)))
        .isEqualTo("refused 8 request-signature-invalid");
    assertThat(verdictOf(draft().parameter("expires", NOW - 61)))
        .isEqualTo("refused 8 request-signature-invalid");
  }

  @Test
  void noCoveredComponentIsAbsent() {
    assertThat(verdictOf(draft().cover("x-absent", "")))
        .isEqualTo("refused 8 request-signature-invalid");
  }

  @Test
  void signatureHasAByteSequenceUnderTheSameLabel() {
    assertThat(
            verdictOf(
                draft().sent(w -> w.edit("Signature", field -> field.replace("sig1=", "sig2=")))))
        .isEqualTo("refused 8 request-signature-invalid");
  }

  @Test
  void itVerifiesOverTheSignatureBase() {
    assertThat(verdictOf(draft().sent(w -> w.authority = "other.example")))
        .isEqualTo("refused 8 request-signature-invalid");
  }

  @Test
  void anAgentMayChangeBetweenTheTwoFormsOfAnAbsentQueryAtAnyTime() {
    PermitVerifier verifier = TestVerifiers.of(draft()).build();
    List<String> forms = List.of("", "", "?", "?", "", "?x", "");
    for (int i = 0; i < forms.size(); i++) {
      RequestDraft request = draft().claim("jti", "p-" + i).cover("@query", forms.get(i));

      assertThat(TestVerifiers.brief(verifier.verify(request.wire().request())))
          .isEqualTo(
              forms.get(i).equals("?x") ? "refused 8 request-signature-invalid" : "verified");
    }
    RequestDraft withQuery = draft().cover("@query", "").sent(w -> w.target += "?a=1");
    assertThat(TestVerifiers.brief(verifier.verify(withQuery.wire().request())))
        .isEqualTo("refused 8 request-signature-invalid");
  }

  @Test
  void theFormThatAKeyLastSignedIsTriedFirst() {
    AbsentQueryHints hints = new AbsentQueryHints();
    hints.correct("a", SignatureBase.AbsentQuery.EMPTY);

    assertThat(hints.formsFor("a")).startsWith(SignatureBase.AbsentQuery.EMPTY);
    assertThat(hints.formsFor("b")).startsWith(SignatureBase.AbsentQuery.QUESTION_MARK);
    hints.correct("a", SignatureBase.AbsentQuery.QUESTION_MARK);
    assertThat(hints.formsFor("a")).startsWith(SignatureBase.AbsentQuery.QUESTION_MARK);
  }

  @Test
  void withNoQueryItMayVerifyWithTheEmptyText() {
    assertThat(verdictOf(draft().cover("@query", ""))).isEqualTo("verified");
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 8");
  }
}
