package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.issuer.Grant;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.issuer.StatusRegistry;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Valid requests, all different, each with a body of 1 KiB that its permit repeats in full. */
final class Traffic {
  static final Clock CLOCK = Clock.fixed(Instant.ofEpochSecond(1_790_000_000), ZoneOffset.UTC);
  static final String HOST = "payments.example";
  static final String PATH = "/v1/transfers";
  static final int BODY_BYTES = 1024;

  private static final String ISSUER = "https://issuer.example";
  private static final String AUDIENCE = "https://" + HOST;
  private static final String TYPE = "payments.transfer/1";

  /** A request's header fields and body. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Sent(Map<String, String> fields, byte[] body) {
    String field(String name) {
      return requireNonNull(fields.get(name));
    }
  }

  final SigningKey issuerKey = SigningKey.generate();
  final SigningKey agentKey = SigningKey.generate();
  final List<Sent> requests;

  final PermitIssuer issuer;
  private final @Nullable StatusRegistry registry;

  /** With a registry, the permits are status-checked. */
  Traffic(int count, @Nullable StatusRegistry registry) {
    this.registry = registry;
    PermitIssuer.Builder minter = PermitIssuer.builder().issuer(ISSUER).key(issuerKey).clock(CLOCK);
    issuer = (registry == null ? minter : minter.statusRegistry(registry)).build();
    requests = IntStream.range(0, count).mapToObj(this::request).toList();
  }

  Trust trust() {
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
    return Trust.builder(AUDIENCE)
        .actionType(ActionType.builder(TYPE, "POST " + PATH).build())
        .issuer(trusted.build())
        .presenterKey(agentKey.verificationKey())
        .build();
  }

  private Sent request(int number) {
    String json = order(number);
    Grant.Builder grant =
        Grant.builder()
            .subject("agent-7")
            .audience(AUDIENCE)
            .presenter(agentKey.verificationKey())
            .action(TYPE, Action.parse(json));
    String permit = issuer.mint((registry == null ? grant : grant.statusChecked()).build()).token();
    byte[] body = json.getBytes(UTF_8);
    Map<String, String> fields =
        new LinkedHashMap<>(
            RequestSigner.of(agentKey)
                .withClock(CLOCK)
                .fields("POST", URI.create(AUDIENCE + PATH), body, permit));
    fields.put("Content-Type", "application/json");
    return new Sent(fields, body);
  }

  /** An order of eight lines, whose memo fills the body up. */
  private static String order(int number) {
    String lines =
        IntStream.range(0, 8)
            .mapToObj(
                line ->
                    "{\"sku\":\"A-%d-%d\",\"title\":\"Article %d of the order\",\"count\":%d,\"price\":\"4.95\"}"
                        .formatted(number, line, line, line + 1))
            .collect(Collectors.joining(","));
    String start =
        "{\"payee\":\"shop-%d\",\"amount_eur\":\"%d.00\",\"currency\":\"EUR\",\"lines\":[%s],\"memo\":\""
            .formatted(number, 1 + number % 999, lines);
    return start + "m".repeat(BODY_BYTES - start.length() - 2) + "\"}";
  }
}
