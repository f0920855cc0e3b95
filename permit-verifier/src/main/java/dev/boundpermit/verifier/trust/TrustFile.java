package dev.boundpermit.verifier.trust;

import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.core.key.VerificationKey;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The trust file's settings, each handed to the builder that code would use. */
final class TrustFile {
  private TrustFile() {}

  /** Reads the audience and the action types, and no further. */
  static Trust.Builder actionTypes(Setting file) {
    file.allowOnly(
        "audience",
        "clock_skew_seconds",
        "action_types",
        "issuers",
        "presenter_keys",
        "presenter_jwks_uri",
        "key_set_refresh_seconds",
        "key_set_max_age_seconds",
        "rules",
        "$schema");
    Setting audience = file.required("audience");
    String name = audience.string();
    Trust.Builder trust = audience.blame(() -> Trust.builder(name));
    file.required("action_types")
        .members()
        .forEach(
            (type, entry) -> entry.into(settings -> actionType(type, settings), trust::actionType));
    return trust;
  }

  static Trust read(Setting file) {
    Trust.Builder trust = actionTypes(file);
    file.optional("clock_skew_seconds", Setting::seconds, trust::clockSkew);
    for (Setting entry : file.required("issuers").elements()) {
      entry.into(settings -> issuer(settings, trust), trust::issuer);
    }
    eachKey(file, "presenter_keys", trust::presenterKey);
    file.optional("presenter_jwks_uri", Setting::uri, trust::presenterJwksUri);
    file.optional("key_set_refresh_seconds", Setting::seconds, trust::keySetRefresh);
    file.optional("key_set_max_age_seconds", Setting::seconds, trust::keySetMaxAge);
    for (Setting entry : file.member("rules").map(Setting::elements).orElse(List.of())) {
      entry.into(settings -> rule(settings, trust), trust::rule);
    }
    return trust.build();
  }

  private static LimitRule rule(Setting entry, Trust.Builder trust) {
    entry.allowOnly("name", "version", "mode", "limits");
    String name = entry.required("name").string();
    String version = entry.required("version").word();
    Mode mode = entry.required("mode").choice(Mode.class);
    LimitRule.Builder rule = entry.blame(() -> LimitRule.builder(name, version, mode));
    entry
        .required("limits")
        .members()
        .forEach(
            (type, list) -> {
              // A rule looks at the action alone, so it has no action_at.
              list.elements()
                  .forEach(
                      limit ->
                          limit.allowOnly(
                              "at", "each", "optional", "nullable", "min", "max", "one_of"));
              list.into(
                  TrustFile::limits,
                  limits -> {
                    trust.requireLimitable(type);
                    rule.limit(type, limits);
                  });
            });
    return entry.blame(rule::build);
  }

  private static ActionType actionType(String name, Setting entry) {
    entry.allowOnly(
        "route",
        "query",
        "query_lists",
        "headers",
        "body",
        "body_repeats",
        "content_type",
        "nothing_done",
        "read_only",
        "decimals",
        "max_lifetime_seconds",
        "mandate_optional",
        "allow_type_member");
    Setting route = entry.required("route");
    String template = route.string();
    ActionType.Builder type = route.blame(() -> ActionType.builder(name, template));
    entry.optional("query", Setting::strings, type::query);
    entry.optional("query_lists", Setting::strings, type::queryLists);
    entry.optional("headers", Setting::strings, type::headers);
    entry.optional("body_repeats", Setting::strings, type::bodyRepeats);
    entry.optional("content_type", Setting::string, type::contentType);
    entry.optional("nothing_done", TrustFile::statuses, type::nothingDone);
    entry.optional("read_only", Setting::flag, type::readOnly);
    entry.optional("body", setting -> setting.choice(ActionType.Body.class), type::body);
    entry.optional(
        "decimals", setting -> setting.choice(ActionType.Decimals.class), type::decimals);
    entry.optional("max_lifetime_seconds", Setting::seconds, type::maxLifetime);
    entry.optional("mandate_optional", Setting::flag, type::mandateOptional);
    entry.optional("allow_type_member", Setting::flag, type::allowTypeMember);
    return entry.blame(type::build);
  }

  private static int[] statuses(Setting list) {
    return list.elements().stream().mapToInt(TrustFile::status).toArray();
  }

  private static int status(Setting element) {
    if (element.scalar() instanceof BigInteger status && status.bitLength() < Integer.SIZE) {
      return status.intValue();
    }
    throw element.expected("an HTTP status, such as 404");
  }

  private static TrustedIssuer issuer(Setting entry, Trust.Builder trust) {
    entry.allowOnly(
        "issuer",
        "keys",
        "jwks_uri",
        "not_after",
        "min_currentness",
        "may_grant",
        "status_uri_prefix",
        "status_max_age_seconds");
    String name = entry.required("issuer").string();
    TrustedIssuer.Builder issuer = entry.blame(() -> TrustedIssuer.builder(name));
    eachKey(entry, "keys", issuer::key);
    entry.optional("jwks_uri", Setting::uri, issuer::jwksUri);
    entry.optional("not_after", Setting::instant, issuer::notAfter);
    entry.optional(
        "min_currentness", setting -> setting.choice(Currentness.class), issuer::minCurrentness);
    entry.optional("status_uri_prefix", Setting::uri, issuer::statusUriPrefix);
    entry.optional("status_max_age_seconds", Setting::seconds, issuer::statusMaxAge);
    entry
        .required("may_grant")
        .members()
        .forEach(
            (type, grant) ->
                grant.into(
                    TrustFile::limits,
                    limits -> {
                      trust.requireKnown(type);
                      issuer.mayGrant(type, limits);
                    }));
    return entry.blame(issuer::build);
  }

  private static Limit[] limits(Setting grant) {
    return grant.elements().stream()
        .flatMap(entry -> limitsOf(entry).stream())
        .toArray(Limit[]::new);
  }

  private static List<Limit> limitsOf(Setting entry) {
    entry.allowOnly("at", "action_at", "each", "optional", "nullable", "min", "max", "one_of");
    boolean isOnElements = entry.member("each").isPresent();
    boolean isOptional = entry.member("optional").map(Setting::flag).orElse(false);
    boolean isNullable = entry.member("nullable").map(Setting::flag).orElse(false);
    if (isNullable && !isOptional) {
      throw entry.fault("nullable counts a null as absent, so it needs optional: true");
    }
    if ((isOnElements || isOptional) && entry.member("action_at").isPresent()) {
      throw entry.fault(
          "a limit with each or optional is checked on the action alone, so it has no action_at");
    }
    String at = isOnElements && entry.member("at").isEmpty() ? "" : entry.required("at").string();
    Optional<BigDecimal> min = entry.member("min").map(Setting::amount);
    Optional<BigDecimal> max = entry.member("max").map(Setting::amount);
    List<Limit> limits = new ArrayList<>();
    if (min.isPresent() || max.isPresent()) {
      limits.add(entry.blame(() -> range(at, min, max)));
    }
    entry.optional("one_of", Setting::strings, choices -> limits.add(Limit.oneOf(at, choices)));
    if (limits.isEmpty()) {
      throw entry.fault("a limit needs min, max or one_of");
    }
    entry.optional(
        "action_at",
        Setting::string,
        pointer -> limits.replaceAll(limit -> limit.withActionAt(pointer)));
    entry.optional("each", Setting::string, array -> limits.replaceAll(limit -> limit.each(array)));
    if (isOptional) {
      limits.replaceAll(isNullable ? Limit::nullable : Limit::optional);
    }
    return entry.blame(() -> Limit.listOf(limits.toArray(Limit[]::new)));
  }

  private static Limit range(String at, Optional<BigDecimal> min, Optional<BigDecimal> max) {
    if (min.isEmpty()) {
      return Limit.atMost(at, max.orElseThrow());
    }
    return max.isEmpty() ? Limit.atLeast(at, min.get()) : Limit.between(at, min.get(), max.get());
  }

  private static void eachKey(Setting entry, String name, Consumer<VerificationKey> use) {
    entry
        .member(name)
        .ifPresent(keys -> keys.elements().forEach(key -> key.into(Setting::key, use)));
  }
}
