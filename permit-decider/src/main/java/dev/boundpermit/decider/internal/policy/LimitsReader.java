package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.Setting;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** Reads the settings {@code cost} and {@code limits}. */
record LimitsReader(Refusals refusals, RulePartsReader parts) {
  private static final int LONGEST_WINDOW_DAYS = 3660;
  private static final int MOST_PER = 8;

  Cost cost(Setting cost) {
    if (cost.children("").isEmpty() || cost.isList()) {
      throw cost.expected(
          "where the amount is, and its currency, such as {at: /amount, currency: USD}");
    }
    refusals.allowOnly(cost, "at", "currency", "currency_at");
    if (cost.member("currency").isPresent() == cost.member("currency_at").isPresent()) {
      throw cost.fault("give either currency or currency_at");
    } else if (cost.member("currency").filter(code -> code.string().startsWith("/")).isPresent()) {
      throw cost.required("currency")
          .fault(
              "this takes a code such as USD; for a parameter that holds the code, write currency_at");
    } else if (cost.member("currency_at").filter(at -> Money.isCurrency(at.string())).isPresent()) {
      throw cost.required("currency_at")
          .fault(
              "this names a parameter; for a code, write currency, and for a parameter of this name, start it with /");
    }
    return new Cost(
        parts.parameter(cost.required("at")),
        cost.member("currency")
            .map(code -> PolicyValues.currency(code.string(), code))
            .orElse(null),
        cost.member("currency_at").map(parts::parameter).orElse(null));
  }

  /**
   * Reads the limits of a policy or an effect. Their order is the order in which they are checked.
   */
  List<Limit> limits(Setting entry, String owner) {
    Set<String> names = new HashSet<>();
    return refusals.list(
        entry,
        "limits",
        setting -> {
          Limit limit = limit(setting, owner);
          if (!names.add(limit.name())) {
            throw setting.fault("there is already a limit with the name " + quote(limit.name()));
          }
          return limit;
        });
  }

  private Limit limit(Setting limit, String owner) {
    refusals.allowOnly(limit, "name", "per", "window", "calls", "amount");
    if (limit.member("calls").isPresent() == limit.member("amount").isPresent()) {
      throw limit.fault("give either calls or amount; to limit both, write two limits");
    }
    List<Setting> per =
        limit
            .member("per")
            .map(list -> PolicyValues.list(list, "[caller] or [/customer]"))
            .orElse(List.of());
    if (per.size() > MOST_PER) {
      throw limit.required("per").expected("at most " + MOST_PER + " entries");
    }
    List<Parameter> parameters = new ArrayList<>();
    boolean perCaller = false;
    for (Setting entry : per) {
      if (entry.string().equals(Limit.CALLER)) {
        perCaller = true;
      } else if (!parts.parameter(entry).isAmong(parameters)) {
        parameters.add(parts.parameter(entry));
      }
    }
    return Limit.of(
        owner,
        PolicyValues.name(limit.required("name")),
        perCaller,
        parameters,
        window(limit.required("window")),
        limit
            .member("amount")
            .map(PolicyValues::amountsByCurrency)
            .orElseGet(() -> calls(limit.required("calls"))));
  }

  private static NavigableMap<String, BigDecimal> calls(Setting calls) {
    return new TreeMap<>(
        Map.of(Limit.CALLS, BigDecimal.valueOf(PolicyValues.whole(calls, Integer.MAX_VALUE))));
  }

  private static Window window(Setting window) {
    String text = Objects.toString(window.scalar(), "");
    for (Window.Calendar calendar : Window.Calendar.values()) {
      if (calendar.text().equals(text)) {
        return calendar;
      }
    }
    return Span.parse(text, LONGEST_WINDOW_DAYS)
        .map(Window.Rolling::new)
        .orElseThrow(
            () -> window.expected("day, month, or " + PolicyValues.spanUpTo(LONGEST_WINDOW_DAYS)));
  }
}
