package dev.boundpermit.spring.test;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.issuer.Grant;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.test.web.servlet.request.RequestPostProcessor;

/**
 * Plays issuer and agent in a MockMvc test, with throwaway keys. Make {@link #trust} the
 * application's {@code Trust} bean: every check then runs as it does in production.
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
    String token =
        PermitIssuer.builder()
            .issuer(issuer.name())
            .key(issuerKey)
            .maxLifetime(Duration.ofHours(1))
            .build()
            .mint(grant.build())
            .token();
    return request -> sign(request, token);
  }

  private MockHttpServletRequest sign(MockHttpServletRequest request, String token) {
    String host =
        Objects.toString(
            request.getHeader("Host"), request.getServerName() + ':' + request.getServerPort());
    String origin =
        publicOrigin == null
            ? request.getScheme() + "://" + host
            : publicOrigin.toString().replaceFirst("/$", "");
    String query = request.getQueryString() == null ? "" : '?' + request.getQueryString();
    RequestSigner.of(agentKey)
        .fields(
            requireNonNull(request.getMethod()),
            URI.create(origin + request.getRequestURI() + query),
            Objects.requireNonNullElse(request.getContentAsByteArray(), new byte[0]),
            token)
        .forEach(request::addHeader);
    return request;
  }
}
