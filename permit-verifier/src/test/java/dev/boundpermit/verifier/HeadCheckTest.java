package dev.boundpermit.verifier;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.audit.MemoryAuditSink;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.testing.TestVerifiers;
import org.junit.jupiter.api.Test;

class HeadCheckTest {
  private final RequestDraft draft = new RequestDraft("head");
  private final Request request = draft.wire().request();
  private final MemoryAuditSink log = MemoryAuditSink.create();
  private final PermitVerifier verifier = TestVerifiers.of(draft).audit(log).build();

  @Test
  void aSignedHeadNamesItsPermitAndUsesNothingUp() {
    PermitVerifier.HeadCheck check = verifier.checkHead(head(request.authority(), ""), null);
    assertThat(check.failure()).isEmpty();
    assertThat(log.events()).isEmpty();
    Verified verified = (Verified) verifier.verify(request);
    assertThat(check.presented()).map(Permit::id).contains(verified.permit().id());
  }

  @Test
  void aFailureOfThePermitIsAVerdictAndIsLogged() {
    PermitVerifier.HeadCheck check =
        verifier.checkHead(head(request.authority(), "aadp-permit"), null);
    assertThat(((Refused) check.failure().orElseThrow()).step()).isEqualTo(Step.FORM);
    assertThat(check.permit()).isEmpty();
    assertThat(check.presented()).isEmpty();
    assertThat(log.events()).hasSize(1);
  }

  @Test
  void aBadSignatureIsNoVerdictSinceStep7ComesFirst() {
    PermitVerifier.HeadCheck check = verifier.checkHead(head("other.example", ""), null);
    assertThat(check.failure()).isEmpty();
    assertThat(check.permit()).isPresent();
    assertThat(check.presented()).isEmpty();
    assertThat(log.events()).isEmpty();
  }

  private Request head(String authority, String withoutField) {
    Request.Builder head =
        Request.builder(request.method(), authority, request.target()).scheme(request.scheme());
    request.headerNames().stream()
        .filter(name -> !name.equals(withoutField))
        .forEach(name -> request.headers(name).forEach(line -> head.header(name, line)));
    return head.build();
  }
}
