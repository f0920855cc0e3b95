package dev.boundpermit.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Report;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Clock;
import java.util.List;

/** The demo's payments API. It is the real verifier, called in this process. */
final class DemoBank implements AutoCloseable {
  static final String AUDIENCE = "https://payments.example";
  static final List<String> TYPES = List.of("payments.transfer", "payments.refund");

  final SigningKey key = SigningKey.generate();
  final SigningKey agentKey = SigningKey.generate();

  private final PermitVerifier verifier;
  private final RequestSigner signer;
  private int payments = 20_000;

  DemoBank(String issuer, VerificationKey issuerKey, Clock clock) {
    Trust.Builder trust = Trust.builder(AUDIENCE).presenterKey(agentKey.verificationKey());
    TrustedIssuer.Builder decider = TrustedIssuer.builder(issuer).key(issuerKey);
    for (String type : TYPES) {
      trust.actionType(ActionType.builder(type + "/1", "POST /" + type).build());
      decider.mayGrant(type + "/1", Limit.atMost("/amount", new BigDecimal(1_000_000)));
    }
    verifier =
        PermitVerifier.builder()
            .trust(trust.issuer(decider.build()).build())
            .store(MemoryConsumeStore.create())
            .clock(clock)
            .confirmationKey(key)
            .build();
    signer = RequestSigner.of(agentKey).withClock(clock);
  }

  /**
   * Sends a permitted action, and returns the agent's report of it, with the bank's confirmation.
   */
  Report send(ActionRequest action, Decision permitted, boolean isDeclined) {
    URI url = URI.create(AUDIENCE + '/' + action.actionType());
    byte[] body = JsonWriter.compact(action.params()).getBytes(UTF_8);
    Request.Builder request = Request.builder("POST", url.getHost(), url.getPath()).body(body);
    signer.fields("POST", url, body, permitted.permit().orElseThrow()).forEach(request::header);
    if (!(verifier.verify(request.build()) instanceof Verified verified)) {
      // The rules were changed in the Studio, to a permit that this bank does not take.
      return Report.of(permitted.id(), Report.Outcome.FAILURE);
    }
    Response response =
        (isDeclined
                ? verified.nothingDone(Response.json(402, "{}"))
                : verified.effected("tr-" + payments++, Response.json(201, "{}")))
            .response();
    return Report.of(permitted.id(), isDeclined ? Report.Outcome.FAILURE : Report.Outcome.SUCCESS)
        .withConfirmation(requireNonNull(response.headers().get(ConfirmationFormat.FIELD)).get(0));
  }

  @Override
  public void close() {
    verifier.close();
  }
}
