package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.VerificationKey;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads the parts of a rule that have settings of their own. */
record RulePartsReader(Refusals refusals) {
  private static final Pattern SCHEME = Pattern.compile("[a-z][a-z0-9+.-]*");
  private static final Pattern HOST = Pattern.compile("[a-z0-9_.-]+|\\[.*]");

  List<Cap> caps(Setting caps, String owner) {
    refusals.allowOnly(caps, "daily_rate", "eur_day", "eur_month");
    List<Cap> all = new ArrayList<>();
    for (Cap.Kind kind : Cap.Kind.values()) {
      refusals
          .read(caps, kind.setting, setting -> limit(kind, setting))
          .ifPresent(limit -> all.add(new Cap(owner + '.' + kind.suffix, kind, limit)));
    }
    return List.copyOf(all);
  }

  Bounds bounds(Setting bounds) {
    refusals.allowOnly(bounds, "required", "optional", "numeric", "enum", "strict_params");
    return new Bounds(
        new TreeSet<>(refusals.list(bounds, "required", this::parameter)),
        new TreeSet<>(refusals.list(bounds, "optional", this::parameter)),
        byParameter(bounds, "numeric", this::range),
        byParameter(bounds, "enum", list -> new TreeSet<>(List.of(list.strings()))),
        refusals.read(bounds, "strict_params", PolicyValues::flag).orElse(true));
  }

  Parameter parameter(Setting setting) {
    return parameter(setting.string(), setting);
  }

  ParamEffect paramEffect(Setting entry) {
    refusals.allowOnly(entry, "param", "pattern", "url", "add_effects");
    if (entry.member("pattern").isPresent() == entry.member("url").isPresent()) {
      throw entry.fault("give either pattern or url");
    }
    ParamEffect.Condition condition =
        entry.member("url").isPresent()
            ? url(entry.required("url"))
            : pattern(entry.required("pattern"));
    if (entry.member("url").isEmpty() && isEmpty(entry, "add_effects")) {
      throw entry.fault("add_effects must name an effect");
    } else if (isEmpty(entry, "add_effects") && entry.required("url").member("opaque").isEmpty()) {
      refusals.addIneffective(
          entry.fault("add_effects must name an effect, or a URL that matches changes nothing"));
    }
    return new ParamEffect(
        parameter(entry.required("param")),
        condition,
        refusals.list(entry, "add_effects", PolicyValues::name));
  }

  PermitSettings permitSettings(Setting rule) {
    for (String name : List.of("currentness", "confirmed_by")) {
      if (rule.member("bound_permit_action_type").isEmpty() && rule.member(name).isPresent()) {
        refusals.add(
            rule.required(name)
                .fault("it is about a permit, and there is no bound_permit_action_type"));
      }
    }
    return new PermitSettings(
        refusals.read(rule, "present_bound", PolicyValues::name).orElse(null),
        refusals.read(rule, "bound_permit_action_type", PolicyValues::name).orElse(null),
        refusals
            .read(rule, "currentness", setting -> setting.choice(Currentness.class))
            .equals(Optional.of(Currentness.STATUS_CHECKED)),
        refusals.read(rule, "confirmed_by", RulePartsReader::keys).orElse(List.of()));
  }

  private static List<VerificationKey> keys(Setting list) {
    if (list.elements().isEmpty()) {
      throw list.expected("at least one key");
    }
    return list.elements().stream().map(Setting::key).distinct().toList();
  }

  private static BigDecimal limit(Cap.Kind kind, Setting setting) {
    return kind == Cap.Kind.CALLS
        ? BigDecimal.valueOf(PolicyValues.whole(setting, Integer.MAX_VALUE))
        : PolicyValues.amountFromZero(setting);
  }

  private Parameter parameter(String name, Setting place) {
    Parameter parameter = Parameter.of(name);
    parameter.ambiguity().map(place::fault).ifPresent(refusals::addIneffective);
    return parameter;
  }

  private ValuePattern pattern(Setting setting) {
    ValuePattern pattern = PolicyValues.parsed(ValuePattern::new).apply(setting);
    pattern.ambiguity().map(setting::fault).ifPresent(refusals::addIneffective);
    return pattern;
  }

  private <T> NavigableMap<Parameter, T> byParameter(
      Setting bounds, String kind, Function<Setting, T> read) {
    NavigableMap<Parameter, T> all = new TreeMap<>();
    refusals
        .read(bounds, kind, Setting::members)
        .orElse(Map.of())
        .forEach(
            (name, setting) -> {
              Parameter parameter = parameter(name, setting);
              refusals
                  .attempt(() -> read.apply(setting))
                  .ifPresent(value -> all.put(parameter, value));
            });
    return all;
  }

  private Bounds.Range range(Setting range) {
    refusals.allowOnly(range, "min", "max");
    BigDecimal min = refusals.read(range, "min", PolicyValues::amount).orElse(null);
    BigDecimal max = refusals.read(range, "max", PolicyValues::amount).orElse(null);
    if (min != null && max != null && min.compareTo(max) > 0) {
      throw range.fault("min is above max");
    }
    return new Bounds.Range(min, max);
  }

  private UrlRule url(Setting url) {
    refusals.allowOnly(url, "hosts", "include_subdomains", "cidrs", "schemes", "opaque");
    Optional<Setting> opaque = url.member("opaque");
    opaque.ifPresent(setting -> refusals.allowOnly(setting, "builtin", "extra"));
    UrlRule rule =
        new UrlRule(
            refusals.list(url, "hosts", this::host),
            refusals.read(url, "include_subdomains", PolicyValues::flag).orElse(false),
            refusals.list(url, "cidrs", PolicyValues.parsed(UrlRule::network)),
            refusals.list(url, "schemes", this::scheme),
            opaque
                .map(setting -> refusals.read(setting, "builtin", PolicyValues::flag).orElse(true))
                .orElse(false),
            opaque.map(setting -> refusals.list(setting, "extra", this::host)).orElse(List.of()));
    if (isEmpty(url, "hosts") && isEmpty(url, "cidrs")) {
      throw url.fault("with neither hosts nor cidrs it matches nothing");
    } else if (opaque.isPresent() && !rule.knownShorteners() && isEmpty(opaque.get(), "extra")) {
      throw opaque.get().fault("with builtin off and no extra it names no host");
    }
    return rule;
  }

  private Host host(Setting setting) {
    Host host = PolicyValues.parsed(Host::parse).apply(setting);
    if (!HOST.matcher(host.name()).matches()) {
      refusals.addIneffective(setting.expected("one host, such as partner.example"));
    }
    return host;
  }

  private String scheme(Setting setting) {
    String scheme = Text.lowerAscii(setting.string());
    if (!SCHEME.matcher(scheme).matches()) {
      refusals.addIneffective(setting.expected("one scheme with no colon, such as https"));
    }
    return scheme;
  }

  /** What is not a list at all gets a refusal of its own where it is read. */
  private static boolean isEmpty(Setting owner, String list) {
    return owner.member(list).map(Setting::isEmptyList).orElse(true);
  }
}
