package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.core.internal.text.Text;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/** Reads the parts of a rule that have settings of their own. */
final class RuleParts {
  private RuleParts() {}

  static List<Cap> caps(Setting caps, String owner) {
    caps.allowOnly("daily_rate", "eur_day", "eur_month");
    List<Cap> all = new ArrayList<>();
    for (Cap.Kind kind : Cap.Kind.values()) {
      caps.member(kind.setting)
          .ifPresent(
              setting -> {
                BigDecimal limit =
                    kind == Cap.Kind.CALLS
                        ? BigDecimal.valueOf(Values.whole(setting, Integer.MAX_VALUE))
                        : Values.amount(setting);
                if (limit.signum() < 0) {
                  throw setting.expected("an amount of 0 or more");
                }
                all.add(new Cap(owner + '.' + kind.suffix, kind, limit));
              });
    }
    return List.copyOf(all);
  }

  static Bounds bounds(Setting bounds) {
    bounds.allowOnly("required", "numeric", "enum", "strict_params");
    return new Bounds(
        new TreeSet<>(Values.list(bounds, "required", Setting::string)),
        byParameter(bounds, "numeric", RuleParts::range),
        byParameter(bounds, "enum", list -> new TreeSet<>(List.of(list.strings()))),
        Values.flag(bounds, "strict_params", true));
  }

  static ParamEffect paramEffect(Setting entry) {
    entry.allowOnly("param", "pattern", "url", "add_effects");
    if (entry.member("pattern").isPresent() == entry.member("url").isPresent()) {
      throw entry.fault("give either pattern or url");
    }
    ParamEffect.Condition condition =
        entry.member("url").isPresent()
            ? url(entry.required("url"))
            : Values.parsed(ValuePattern::new).apply(entry.required("pattern"));
    List<String> effects = Values.list(entry, "add_effects", Values::name);
    if (effects.isEmpty() && entry.member("url").isEmpty()) {
      throw entry.fault("add_effects must name an effect");
    }
    return new ParamEffect(entry.required("param").string(), condition, effects);
  }

  static Presentation presentation(Setting rule) {
    Presentation presentation =
        new Presentation(
            rule.member("present_bound").map(Values::name).orElse(null),
            rule.member("bound_permit_action_type").map(Values::name).orElse(null),
            rule.member("currentness")
                .map(setting -> setting.choice(Currentness.class))
                .equals(Optional.of(Currentness.STATUS_CHECKED)),
            Values.list(rule, "confirmed_by", Setting::key));
    for (String name : List.of("currentness", "confirmed_by")) {
      if (presentation.permitType() == null && rule.member(name).isPresent()) {
        throw rule.required(name)
            .fault("it is about a permit, and there is no bound_permit_action_type");
      }
    }
    if (presentation.confirmedBy().isEmpty() && rule.member("confirmed_by").isPresent()) {
      throw rule.required("confirmed_by").expected("at least one key");
    }
    return presentation;
  }

  private static <T> NavigableMap<String, T> byParameter(
      Setting bounds, String name, Function<Setting, T> read) {
    NavigableMap<String, T> all = new TreeMap<>();
    bounds
        .member(name)
        .ifPresent(
            named ->
                named
                    .members()
                    .forEach((parameter, setting) -> all.put(parameter, read.apply(setting))));
    return all;
  }

  private static Bounds.Range range(Setting range) {
    range.allowOnly("min", "max");
    BigDecimal min = range.member("min").map(Values::amount).orElse(null);
    BigDecimal max = range.member("max").map(Values::amount).orElse(null);
    if (min != null && max != null && min.compareTo(max) > 0) {
      throw range.fault("min is above max");
    }
    return new Bounds.Range(min, max);
  }

  private static UrlRule url(Setting url) {
    url.allowOnly("hosts", "include_subdomains", "cidrs", "schemes", "opaque");
    Optional<Setting> opaque = url.member("opaque");
    opaque.ifPresent(setting -> setting.allowOnly("builtin", "extra"));
    UrlRule rule =
        new UrlRule(
            Values.list(url, "hosts", Values.parsed(Host::parse)),
            Values.flag(url, "include_subdomains", false),
            Values.list(url, "cidrs", Values.parsed(UrlRule::network)),
            Values.list(url, "schemes", Values.parsed(Text::lowerAscii)),
            opaque.map(setting -> Values.flag(setting, "builtin", true)).orElse(false),
            opaque
                .map(setting -> Values.list(setting, "extra", Values.parsed(Host::parse)))
                .orElse(List.of()));
    if (rule.hosts().isEmpty() && rule.networks().isEmpty()) {
      throw url.fault("with neither hosts nor cidrs it matches nothing");
    } else if (opaque.isPresent() && !rule.knownShorteners() && rule.moreShorteners().isEmpty()) {
      throw opaque.get().fault("with builtin off and no extra it names no host");
    }
    return rule;
  }
}
