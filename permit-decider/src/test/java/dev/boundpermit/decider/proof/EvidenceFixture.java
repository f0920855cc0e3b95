package dev.boundpermit.decider.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Proofs;
import dev.boundpermit.decider.RefundFixture;
import dev.boundpermit.decider.Report;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.util.List;
import java.util.Map;

/** A decider whose payments are approved, carried out by a real verifier, and confirmed. */
final class EvidenceFixture implements AutoCloseable {
  static final String ORIGIN = "issuer.example/ledger";
  private static final URI URL = URI.create(DeciderFixture.AUDIENCE + "/pay");
  private static final String POLICIES =
      """
      policies:
        - action_type: pay
          tier: 2
          dry_run: false
          no_undo: it is final
          bounds: {required: [payee, amount], numeric: {amount: {max: 900}}}
          cost: {at: amount, currency: EUR}
          effects: [money]
          approval:
            - {when: {cost_above: {EUR: 100}}, count: 2, from: finance}
          present_bound: https://payments.example
          bound_permit_action_type: pay/1
          confirmed_by: [%s]
        - {action_type: secret.takeover, tier: 3, dry_run: false, effects: [hidden]}
      effects:
        money: {limits: [{name: day, window: day, amount: {EUR: 100000}}]}
        hidden: {min_tier: 3}
      """;

  SigningKey recipient = SigningKey.generate();
  final RefundFixture people = new RefundFixture(policies());
  final DeciderFixture base = people.base;
  final Decider decider = base.decider;
  final ProofVerifier withKey = ProofVerifier.of(List.of(base.key.verificationKey()));

  String policies() {
    return POLICIES.formatted(recipient.verificationKey().toJwk());
  }

  @CanIgnoreReturnValue
  Decision ask(String payee, int amount, long approval) {
    return decider.decide(
        people.agent,
        base.request(amount)
            .params(Map.of("payee", payee, "amount", amount))
            .rationale("invoice of " + payee)
            .approval(approval)
            .build());
  }

  Decision approved(String payee) {
    long proposal = ask(payee, 500, 0).id();
    decider.approvals().grant(proposal, people.finance1, "seen the invoice");
    decider.approvals().grant(proposal, people.finance2, "");
    return ask(payee, 500, proposal);
  }

  String confirmation(Decision permitted, String payee, int amount, boolean pays) {
    byte[] body = JsonWriter.compact(Map.of("payee", payee, "amount", amount)).getBytes(UTF_8);
    Request.Builder request = Request.builder("POST", URL.getHost(), URL.getPath()).body(body);
    RequestSigner.of(base.presenter)
        .withClock(base.clock)
        .fields("POST", URL, body, permitted.permit().orElseThrow())
        .forEach(request::header);
    Trust trust =
        Trust.builder(DeciderFixture.AUDIENCE)
            .actionType(ActionType.builder("pay/1", "POST /pay").build())
            .issuer(
                TrustedIssuer.builder(DeciderFixture.ISSUER)
                    .key(base.key.verificationKey())
                    .mayGrant("pay/1", Limit.atMost("/amount", new BigDecimal(900)))
                    .build())
            .presenterKey(base.presenter.verificationKey())
            .build();
    try (PermitVerifier verifier =
        PermitVerifier.builder()
            .trust(trust)
            .store(MemoryConsumeStore.create())
            .clock(base.clock)
            .confirmationKey(recipient)
            .build()) {
      Verified verified = (Verified) verifier.verify(request.build());
      Response answer = Response.json(200, "{}");
      return (pays ? verified.effected("t-" + payee, answer) : verified.nothingDone(answer))
          .response()
          .headers()
          .get(ConfirmationFormat.FIELD)
          .get(0);
    }
  }

  @CanIgnoreReturnValue
  long carriedOut(Decision permitted, String payee, int amount, boolean pays) {
    decider.report(
        people.agent,
        Report.of(permitted.id(), pays ? Report.Outcome.SUCCESS : Report.Outcome.FAILURE)
            .withConfirmation(confirmation(permitted, payee, amount, pays)));
    return permitted.id();
  }

  @CanIgnoreReturnValue
  long paid(String payee) {
    return carriedOut(approved(payee), payee, 500, true);
  }

  String evidence(long row) {
    return decider
        .proofs()
        .evidence(row, decider.anchors().sign(ORIGIN), Proofs.Disclosure.OWN_RULE);
  }

  @Override
  public void close() throws IOException {
    base.close();
  }
}
