package dev.boundpermit.cli.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.OutgoingRequest;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.route.DerivedAction;
import dev.boundpermit.verifier.route.Routes;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A real decider and a real verifier on the files for one specification. */
final class Deployment implements AutoCloseable {
  static final String AUDIENCE = "https://api.example";
  static final String READ = "passed at once as ";
  static final String WRITE = "passed after approval as ";

  private static final SigningKey ISSUER = SigningKey.generate();
  private static final SigningKey AGENT = SigningKey.generate();
  static final Parties PARTIES =
      new Parties(
          AUDIENCE,
          ISSUER.verificationKey(),
          AGENT.verificationKey(),
          SigningKey.generate().verificationKey());

  final Translation translation;
  final Trust trust;
  private final Routes routes;
  private final Decider decider;
  private final PermitVerifier verifier;

  Deployment(String specification, Path folder) throws IOException {
    translation = Translation.of(specification, "-", PARTIES, null);
    trust = Trust.parseYaml(translation.trust());
    routes = Routes.of(trust);
    PolicyCheck policies = PolicyCheck.of(translation.policies());
    assertThat(policies.warnings()).isEmpty();
    verifier = PermitVerifier.builder().trust(trust).store(MemoryConsumeStore.create()).build();
    decider =
        Decider.builder()
            .policies(policies.policies().orElseThrow())
            .issuer(PARTIES.issuerName())
            .key(ISSUER)
            .rateLimit(1L << 36)
            .sqlite(Files.createTempDirectory(folder, "decider").resolve("decider.db"));
  }

  String send(String method, String target) {
    return send(method, target, Map.of(), "");
  }

  String send(String method, String target, String json) {
    return send(method, target, Map.of("Content-Type", "application/json"), json);
  }

  /** Does what an agent and an approver would, and says how far the request came. */
  String send(String method, String target, Map<String, String> headers, String body) {
    URI url = URI.create(AUDIENCE + target);
    Request.Builder request = OutgoingRequest.request(method, url).body(body.getBytes(UTF_8));
    headers.forEach(request::header);
    DerivedAction derived;
    try {
      derived = routes.derive(request.build());
    } catch (IllegalArgumentException e) {
      return "no action: " + e.getMessage();
    }
    Decision decision = decider.decide(Caller.named("agent"), asking(derived).build());
    boolean isProposed = decision.kind() == Decision.Kind.PROPOSED;
    if (isProposed) {
      long approval = decision.approvalId().orElseThrow();
      decider.approvals().grant(approval, "ada");
      decision = decider.decide(Caller.named("agent"), asking(derived).approval(approval).build());
    }
    if (decision.permit().isEmpty()) {
      return "denied: " + decision.reason() + ", " + decision.detail();
    }
    RequestSigner.of(AGENT)
        .fields(method, url, body.getBytes(UTF_8), decision.permit().orElseThrow())
        .forEach(request::header);
    Verdict verdict = verifier.verify(request.build());
    if (verdict instanceof Verified verified) {
      return (isProposed ? WRITE : READ) + verified.actionType();
    }
    return verdict instanceof Refused refused
        ? "refused: " + refused.detail() + ", found " + refused.found().orElse("")
        : verdict.toString();
  }

  private static ActionRequest.Builder asking(DerivedAction derived) {
    return ActionRequest.builder(derived.type().replaceFirst("/[^/]*$", ""))
        .params(derived.action().members())
        .audience(AUDIENCE)
        .presenterThumbprint(AGENT.verificationKey().thumbprint());
  }

  @Override
  public void close() {
    verifier.close();
    decider.close();
  }
}
