package dev.boundpermit.spring.test;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.issuer.Grant;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.verifier.route.DerivedAction;
import dev.boundpermit.verifier.route.Routes;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.net.URI;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.test.web.servlet.request.RequestPostProcessor;

/**
 * Plays issuer and agent in a test with MockMvc, or through {@link WebTestPermits} with
 * WebTestClient, with throwaway keys. Make {@link #trust} the application's {@code Trust} bean:
 * every check then runs as it does in production.
 */
public final class TestPermits {
  private final Trust trust;
  private final SigningKey issuerKey;
  private final SigningKey agentKey;
  private final @Nullable URI publicOrigin;

  private TestPermits(
      Trust trust, SigningKey issuerKey, SigningKey agentKey, @Nullable URI publicOrigin) {
    this.trust = trust;
    this.issuerKey = issuerKey;
    this.agentKey = agentKey;
    this.publicOrigin = publicOrigin;
  }

  /**
   * Takes the audience, the types, the rules, and the issuers with their limits from your real
   * trust, and replaces every key.
   */
  public static TestPermits like(Trust real) {
    SigningKey issuerKey = SigningKey.generate();
    SigningKey agentKey = SigningKey.generate();
    Trust.Builder trust =
        Trust.builder(real.audience())
            .clockSkew(real.clockSkew())
            .presenterKey(agentKey.verificationKey());
    real.actionTypes().values().forEach(trust::actionType);
    real.rules().forEach(trust::rule);
    for (TrustedIssuer issuer : real.issuers().values()) {
      TrustedIssuer.Builder copy =
          TrustedIssuer.builder(issuer.name())
              .key(issuerKey.verificationKey())
              .minCurrentness(issuer.minCurrentness());
      issuer.notAfter().ifPresent(copy::notAfter);
      issuer
          .mayGrant()
          .forEach((type, limits) -> copy.mayGrant(type, limits.toArray(Limit[]::new)));
      trust.issuer(copy.build());
    }
    return new TestPermits(trust.build(), issuerKey, agentKey, null);
  }

  /**
   * Returns these permits for an application that has {@code boundpermit.public-origin} set to
   * this.
   */
  public TestPermits behind(URI origin) {
    return new TestPermits(trust, issuerKey, agentKey, origin);
  }

  /** Returns the trust that takes these permits. */
  public Trust trust() {
    return trust;
  }

  /**
   * Mints one permit for the subject {@code test-agent}, and signs each request that it is given
   * to. To test a retry, use it twice.
   */
  public RequestPostProcessor permit(String type, Action action) {
    return permit(type, action, grant -> {});
  }

  /**
   * Does what {@link #permit(String, Action)} does, with changes of yours to the grant. The issuer
   * is the first that may grant the type. If it must be {@code status-checked}, so is the permit:
   * give the verifier a {@code statusCheck} that answers for it.
   */
  public RequestPostProcessor permit(String type, Action action, Consumer<Grant.Builder> changes) {
    return new MockMvcSigner(signing(type, action, changes));
  }

  /**
   * Mints one permit for whatever the first request that it is given to asks for, and signs each
   * request with it. The action is derived by the trust's routes, as the application derives it.
   */
  public RequestPostProcessor permit() {
    return new MockMvcSigner(signingDerived());
  }

  TestSigning signing(String type, Action action, Consumer<Grant.Builder> changes) {
    String token = mint(type, action, changes);
    return new TestSigning(RequestSigner.of(agentKey), publicOrigin, request -> token);
  }

  TestSigning signingDerived() {
    Routes routes = Routes.of(trust);
    return new TestSigning(
        RequestSigner.of(agentKey),
        publicOrigin,
        request -> {
          DerivedAction derived = routes.derive(request);
          return mint(derived.type(), derived.action(), grant -> {});
        });
  }

  private String mint(String type, Action action, Consumer<Grant.Builder> changes) {
    TrustedIssuer issuer =
        trust.issuers().values().stream()
            .filter(candidate -> candidate.mayGrant().containsKey(type))
            .findFirst()
            .orElseThrow(
                () -> new IllegalArgumentException("no issuer of the trust may grant " + type));
    Grant.Builder grant =
        Grant.builder()
            .subject("test-agent")
            .audience(trust.audience())
            .presenter(agentKey.verificationKey())
            .lifetime(requireNonNull(trust.actionTypes().get(type)).maxLifetime())
            .action(type, action);
    if (issuer.minCurrentness() == Currentness.STATUS_CHECKED) {
      grant.statusChecked(URI.create("urn:boundpermit:test"), 0);
    }
    changes.accept(grant);
    return PermitIssuer.builder()
        .issuer(issuer.name())
        .key(issuerKey)
        .maxLifetime(Duration.ofHours(1))
        .build()
        .mint(grant.build())
        .token();
  }
}
