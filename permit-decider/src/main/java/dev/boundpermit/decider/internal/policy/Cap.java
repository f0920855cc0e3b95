package dev.boundpermit.decider.internal.policy;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One setting under {@code caps}. Its name is that of its counter. */
public record Cap(String name, Kind kind, BigDecimal limit) {
  /** The kinds of cap, in the order in which they are checked. */
  public enum Kind {
    CALLS("daily_rate", "rate"),
    DAY("eur_day", "eur_day"),
    MONTH("eur_month", "eur_month");

    final String setting;
    final String suffix;

    Kind(String setting, String suffix) {
      this.setting = setting;
      this.suffix = suffix;
    }
  }

  public boolean isMoney() {
    return kind != Kind.CALLS;
  }

  static Map<String, Object> json(List<Cap> caps) {
    return caps.stream()
        .collect(Collectors.toMap(cap -> cap.kind.setting, cap -> Amounts.text(cap.limit)));
  }
}
