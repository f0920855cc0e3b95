package dev.boundpermit.system;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.fixtures.Agent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Policies and actions for two engines to disagree on. Amounts are strings, as onedoor needs. */
record RandomPolicies(Random random) {
  static final int TYPES = 24;
  static final String SHORT_LINK = "https://bit.ly/x";

  String file() {
    return IntStream.range(0, TYPES)
            .mapToObj(this::rule)
            .collect(Collectors.joining("", "policies:\n", "effects:\n  label: {}\n"))
        + IntStream.range(0, 4)
            .mapToObj(
                i ->
                    "  e%d: {min_tier: %s, caps: %s}\n".formatted(i, any("null", 1, 2, 3), caps(6)))
            .collect(Collectors.joining());
  }

  Map<String, Object> action() {
    Map<String, Object> params = new HashMap<>();
    params.put(
        "amount",
        rarely()
            ? any(
                "-5", "90.11", "NaN", true, "1e1", " 7 ", "+5", ".5", "5.", "007", "", null,
                List.of())
            : any("0", "1.23", "40.00", "60", 10, "90.1"));
    params.put(
        "to",
        any(
            "https://partner.example/x",
            "HTTPS://A.PARTNER.EXAMPLE./",
            "http://partner.example",
            "https://partner.example@other.example/",
            "https://p%61rtner.example",
            "https://0xc0000207/",
            "https://192.0.519:8443",
            "https://[2001:db8::1]/",
            "https://B\u00fccher.example",
            "https://other.example",
            "https://other.example/a",
            SHORT_LINK,
            "no url",
            "ext-m\u00fcller",
            7,
            true));
    params.put("currency", rarely() ? any("eur", 1) : "EUR");
    if (rarely()) {
      params.put("note", Map.of("a", List.of("\u2603")));
    }
    if (rarely()) {
      params.remove(any("amount", "to", "currency"));
    }
    return JsonValues.members(
        "action_type",
        "t" + random.nextInt(TYPES + 1),
        "params",
        params,
        "rationale",
        any("", "Gr\u00fc\u00dfe \ud83d\ude00\u007f"),
        "presented_audience",
        rarely() ? any(null, "elsewhere") : Agent.AUDIENCE);
  }

  boolean rarely() {
    return random.nextInt(8) == 0;
  }

  Object any(Object... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String rule(int number) {
    return Stream.of(
            "- action_type: t" + number,
            "tier: " + any(0, 1, 1, 1, 2, 2, 2, 3, 3),
            "compensating_command: undo",
            rarely() ? "" : "dry_run: " + any("false", "no"),
            rarely()
                ? "dry_run_until: " + any("2001-01-01T00:00:00Z", "2999-01-01 00:00:00 +01:00")
                : "",
            rarely() ? "" : "cost_param: amount",
            "caps: " + caps(1),
            "effects: " + any("[]", "[]", "[e0]", "[e1, e0]", "[label]"),
            "bounds: {required: [amount, to], numeric: {amount: {min: %s, max: 90.1}}, %s}"
                .formatted(
                    any("0.01", -10), any("strict_params: false", "enum: {currency: [EUR]}")),
            "param_effects: "
                + any(
                    "[]",
                    "[{param: to, add_effects: [e2], pattern: '%s'}]"
                        .formatted(any("https://[a-o].*", "ext-\\w+|\\d")),
                    "[{param: to, add_effects: [e3, e2], url: {hosts: [partner.example, xn--bcher-kva.example], include_subdomains: %s, cidrs: [192.0.2.0/24, '2001:db8::/32'], schemes: %s, opaque: %s}}]"
                        .formatted(any(true, false), any("[]", "[https]"), any("null", "{}"))),
            rarely() ? "present_bound: " + Agent.AUDIENCE : "")
        .collect(Collectors.joining("\n  ", "", "\n"));
  }

  private String caps(int scale) {
    return "{daily_rate: %s, eur_day: %s, eur_month: %s}"
        .formatted(
            any("null", 3 * scale, 9 * scale),
            any("null", 100 * scale + ".50"),
            any("null", "null", 120 * scale));
  }
}
