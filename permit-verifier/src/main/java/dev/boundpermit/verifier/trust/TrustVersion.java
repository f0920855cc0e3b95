package dev.boundpermit.verifier.trust;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.internal.action.Route;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes a trust's version, which is a digest of its meaning. Its spelling, and whether it came
 * from a file or from code, make no difference. Audit logs cite these digests, so a setting that is
 * added in a later release must enter the digest only when it is set.
 */
final class TrustVersion {
  private TrustVersion() {}

  static String of(Trust trust) {
    Map<String, @Nullable Object> settings =
        JsonValues.members(
            "audience", trust.audience(),
            "clock_skew_seconds", trust.clockSkew().toSeconds(),
            "action_types", each(trust.actionTypes(), TrustVersion::type),
            "issuers", each(trust.issuers(), TrustVersion::issuer),
            "presenter_keys", sorted(trust.presenterKeys().keySet().stream()),
            "presenter_jwks_uri", text(trust.presenterJwksUri()),
            "key_set_refresh_seconds", trust.keySetRefresh().toSeconds(),
            "key_set_max_age_seconds", trust.keySetMaxAge().toSeconds(),
            "rules", trust.rules().stream().map(TrustVersion::rule).toList());
    return "sha256:"
        + HexFormat.of().formatHex(Digests.sha256(JsonWriter.compact(settings).getBytes(US_ASCII)));
  }

  private static Object type(ActionType type) {
    List<Object> settings =
        new ArrayList<>(
            List.of(
                type.route(),
                sorted(type.query().stream()),
                type.body().name(),
                type.decimals().name(),
                type.maxLifetime().toSeconds(),
                type.mandateOptional(),
                type.allowTypeMember()));
    addIfAny(settings, "query_lists", type.queryLists().stream());
    addIfAny(settings, "headers", type.headers().stream());
    addIfAny(settings, "body_repeats", type.bodyRepeats().stream());
    addIfAny(settings, "content_type", type.contentType().stream());
    addIfAny(settings, "nothing_done", type.nothingDone().stream().map(String::valueOf));
    if (type.readOnly() != ActionType.readsByDefault(Route.parse(type.route()))) {
      settings.add(Map.of("read_only", type.readOnly()));
    }
    return settings;
  }

  private static void addIfAny(List<Object> settings, String name, Stream<String> values) {
    List<String> sorted = values.sorted().toList();
    if (!sorted.isEmpty()) {
      settings.add(Map.of(name, sorted));
    }
  }

  private static Object issuer(TrustedIssuer issuer) {
    return List.of(
        sorted(issuer.keys().stream().map(VerificationKey::toJwk)),
        text(issuer.jwksUri()),
        text(issuer.notAfter()),
        issuer.minCurrentness().code(),
        each(issuer.mayGrant(), TrustVersion::limits),
        text(issuer.statusUriPrefix()),
        issuer.statusMaxAge().toSeconds());
  }

  private static Object rule(LimitRule rule) {
    return List.of(
        rule.name(), rule.version(), rule.mode().code(), each(rule.limits(), TrustVersion::limits));
  }

  private static Object limits(List<Limit> limits) {
    return sorted(limits.stream().map(Limit::meaning).map(JsonWriter::compact));
  }

  private static <T> Object each(Map<String, T> byName, Function<T, Object> meaning) {
    Map<String, Object> sorted = new TreeMap<>();
    byName.forEach((name, value) -> sorted.put(name, meaning.apply(value)));
    return sorted;
  }

  private static Object sorted(Stream<String> texts) {
    return texts.sorted().toList();
  }

  private static String text(Optional<?> setting) {
    return setting.map(Object::toString).orElse("");
  }
}
