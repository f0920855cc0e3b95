package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.issuer.Grant;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.issuer.StatusRegistry;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URL;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Valid requests, all different. Each is an order, which its permit repeats unless it is large. */
final class Traffic {
  static final Instant NOW = Instant.ofEpochSecond(1_790_000_000);
  static final Clock CLOCK = Clock.fixed(NOW, ZoneOffset.UTC);
  static final String HOST = "payments.example";
  static final String PATH = "/v1/transfers";
  static final String ISSUER = "https://issuer.example";
  static final String AUDIENCE = "https://" + HOST;
  static final String TYPE = "payments.transfer/1";
  static final int KIB = 1024;
  static final int USUAL_COUNT = 4096;

  private static final URI URL = URI.create(AUDIENCE + PATH);

  /** A request's header fields and body. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Sent(Map<String, String> fields, byte[] body) {
    String field(String name) {
      return requireNonNull(fields.get(name));
    }

    Sent with(String name, String value) {
      Map<String, String> changed = new LinkedHashMap<>(fields);
      changed.put(name, value);
      return new Sent(changed, body);
    }

    Request request() {
      Request.Builder request = Request.builder("POST", HOST, PATH).body(body);
      fields.forEach(request::header);
      return request.build();
    }

    /** The text that the request's signature is over, spelled as the signer does. */
    byte[] signatureBase() {
      return String.join(
              "\n",
              "\"@method\": POST",
              "\"@authority\": " + HOST,
              "\"@path\": " + PATH,
              "\"@query\": ?",
              "\"content-digest\": " + field("Content-Digest"),
              "\"idempotency-key\": " + field("Idempotency-Key"),
              "\"aadp-permit\": " + field("AADP-Permit"),
              "\"@signature-params\": " + field("Signature-Input").replace("sig1=", ""))
          .getBytes(US_ASCII);
    }

    byte[] signature() {
      return Base64.getDecoder().decode(field("Signature").split(":", -1)[1]);
    }
  }

  final SigningKey issuerKey = SigningKey.generate();
  final SigningKey agentKey = SigningKey.generate();
  final RequestSigner signer;
  final List<Sent> requests;
  final PermitIssuer issuer;
  private final @Nullable StatusRegistry registry;

  /** Bodies of 1 KiB, with eight lines each. */
  Traffic() {
    this(USUAL_COUNT, KIB, 8, null);
  }

  /** With a registry, the permits are status-checked. */
  Traffic(int count, int bodyBytes, int lines, @Nullable StatusRegistry registry) {
    this(count, bodyBytes, lines, registry, UnaryOperator.identity());
  }

  private Traffic(
      int count,
      int bodyBytes,
      int lines,
      @Nullable StatusRegistry registry,
      UnaryOperator<RequestSigner> signing) {
    this.registry = registry;
    signer = signing.apply(RequestSigner.of(agentKey).withClock(CLOCK));
    PermitIssuer.Builder minter = PermitIssuer.builder().issuer(ISSUER).key(issuerKey).clock(CLOCK);
    issuer = (registry == null ? minter : minter.statusRegistry(registry)).build();
    requests =
        IntStream.range(0, count)
            .parallel()
            .mapToObj(number -> order(number, bodyBytes, lines))
            .map(json -> mintAndSign(Action.parse(json), json.getBytes(UTF_8), signer))
            .toList();
  }

  /** Returns the usual traffic, from an agent that signs an absent query as the empty text. */
  static Traffic withEmptyQuery() {
    return new Traffic(USUAL_COUNT, KIB, 8, null, RequestSigner::withEmptyQuery);
  }

  PermitVerifier verifier(ConsumeStore store) {
    TrustedIssuer.Builder trusted =
        TrustedIssuer.builder(ISSUER)
            .key(issuerKey.verificationKey())
            .mayGrant(
                TYPE,
                Limit.between("/amount_eur", new BigDecimal("0.01"), new BigDecimal("1000")),
                Limit.oneOf("/currency", "EUR"));
    if (registry != null) {
      trusted.statusUriPrefix(registry.baseUri());
    }
    return PermitVerifier.builder()
        .trust(
            Trust.builder(AUDIENCE)
                .actionType(ActionType.builder(TYPE, "POST " + PATH).build())
                .issuer(trusted.build())
                .presenterKey(agentKey.verificationKey())
                .build())
        .store(store)
        .clock(CLOCK)
        .build();
  }

  Sent mintAndSign(Action action, byte[] body, RequestSigner by) {
    Grant.Builder grant =
        Grant.builder().subject("agent-7").audience(AUDIENCE).presenter(agentKey.verificationKey());
    if (body.length > KIB) {
      grant.omitLargerThan(KIB);
    }
    if (registry != null) {
      grant.statusChecked();
    }
    Map<String, String> fields =
        new LinkedHashMap<>(
            by.fields("POST", URL, body, issuer.mint(grant.action(TYPE, action).build()).token()));
    fields.put("Content-Type", "application/json");
    return new Sent(fields, body);
  }

  /** Returns the same orders as HTTP requests of this agent, with permits that are valid now. */
  static List<String> payments(Agent agent, int first, int count) {
    return IntStream.range(first, first + count)
        .parallel()
        .mapToObj(Traffic::order)
        .map(
            json ->
                agent
                    .order(agent.grant("pay", json).omitLargerThan(KIB))
                    .body(json.getBytes(UTF_8))
                    .text())
        .toList();
  }

  static String order(int number) {
    return order(number, KIB, 8);
  }

  /** The note fills the body up. */
  private static String order(int number, int bodyBytes, int count) {
    String lines =
        IntStream.range(0, count)
            .mapToObj(
                line ->
                    "{\"sku\":\"A-%d-%d\",\"title\":\"Article %d of the order\",\"count\":%d,\"price\":\"4.95\"}"
                        .formatted(number, line, line, line + 1))
            .collect(Collectors.joining(","));
    String start =
        "{\"payee\":\"shop-%d\",\"amount_eur\":\"%d.00\",\"currency\":\"EUR\",\"lines\":[%s],\"note\":\""
            .formatted(number, 1 + number % 999, lines);
    return start + "m".repeat(bodyBytes - start.length() - 2) + "\"}";
  }
}
