package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.raw;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 1 in SPEC.md, and changes one thing in a valid request.
 */
class FormStepTest {
  @Test
  void theRequestHasOnePermit() {
    assertThat(verdictOf(draft())).isEqualTo("verified");
    assertThat(verdictOf(draft().sent(w -> w.remove("AADP-Permit"))))
        .isEqualTo("refused 1 malformed");
    assertThat(verdictOf(draft().sent(w -> w.add("AADP-Permit", w.get("AADP-Permit")))))
        .isEqualTo("refused 1 malformed");
  }

  @Test
  void thePermitIsWithinTheSizeLimits() {
    assertThat(verdictOf(draft().claim("padding", "a".repeat(16 * 1024))))
        .isEqualTo("refused 1 malformed");
  }

  @Test
  void itHasThreePartsWithNoPadding() {
    assertThat(verdictOf(draft().sent(w -> w.edit("AADP-Permit", token -> token + ".a"))))
        .isEqualTo("refused 1 malformed");
    assertThat(verdictOf(draft().sent(w -> w.edit("AADP-Permit", token -> token + "=="))))
        .isEqualTo("refused 1 malformed");
  }

  @Test
  void noObjectHasANameTwice() {
    assertThat(verdictOf(draft().claim("extra", raw("{\"a\":1,\"a\":1}"))))
        .isEqualTo("refused 1 malformed");
  }

  @Test
  void typIsThatOfAPermitAndThereIsNoCrit() {
    assertThat(verdictOf(draft().header("typ", "JWT"))).isEqualTo("refused 1 malformed");
    assertThat(verdictOf(draft().header("crit", array("exp")))).isEqualTo("refused 1 malformed");
  }

  @Test
  void algIsEdDsaOrEd25519() {
    assertThat(verdictOf(draft().header("alg", "Ed25519"))).isEqualTo("verified");
    assertThat(verdictOf(draft().header("alg", "none"))).isEqualTo("refused 1 malformed");
  }

  @Test
  void theRequiredClaimsArePresentAndUnknownOnesAreIgnored() {
    assertThat(verdictOf(draft().claim("nbf", ABSENT))).isEqualTo("refused 1 malformed");
    assertThat(verdictOf(draft().claim("unknown", 1))).isEqualTo("verified");
  }

  @Test
  void issSubAndJtiAreStringsThatAreNotEmpty() {
    assertThat(verdictOf(draft().claim("iss", 1))).isEqualTo("refused 1 malformed");
    assertThat(verdictOf(draft().claim("sub", ""))).isEqualTo("refused 1 malformed");
    assertThat(verdictOf(draft().claim("jti", ""))).isEqualTo("refused 1 malformed");
  }

  @Test
  void theVerdictIsPermit() {
    assertThat(verdictOf(draft().claim("verdict", "deny"))).isEqualTo("refused 1 malformed");
  }

  @Test
  void aHeaderIsCheckedWhateverHeaderCameBeforeIt() {
    PermitVerifier verifier = TestVerifiers.of(new RequestDraft("first")).build();
    RequestDraft longer = new RequestDraft("longer");
    longer.tokenEdit = token -> token.replaceFirst("\\.", "AAAA.");
    List<RequestDraft> drafts =
        List.of(
            new RequestDraft("first"),
            new RequestDraft("wrong").header("alg", "HS256"),
            new RequestDraft("again").header("alg", "HS256"),
            longer,
            new RequestDraft("last"));

    assertThat(
            drafts.stream().map(one -> TestVerifiers.brief(verifier.verify(one.wire().request()))))
        .containsExactly(
            "verified",
            "refused 1 malformed",
            "refused 1 malformed",
            "refused 1 malformed",
            "verified");
  }

  @Test
  void thereIsNoParentClaim() {
    assertThat(verdictOf(draft().claim("parent", "p-0")))
        .isEqualTo("refused 1 chained-permit-unsupported");
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 1");
  }
}
