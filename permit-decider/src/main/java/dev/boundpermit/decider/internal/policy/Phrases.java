package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.internal.text.Text;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Writes values for the sentences of a receipt. Nothing is shortened, since a change may be at the
 * end of a long text.
 */
final class Phrases {
  private Phrases() {}

  static String quoted(String text) {
    return '"' + Text.printable(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  static String quoted(Parameter parameter) {
    return quoted(parameter.name());
  }

  /** Returns a list such as {@code "a", "b" or "c"}. */
  static String quoted(Collection<String> texts, String conjunction) {
    return list(texts.stream().map(Phrases::quoted).toList(), conjunction);
  }

  static String list(List<String> items, String conjunction) {
    int last = items.size() - 1;
    return last < 1
        ? String.join("", items)
        : String.join(", ", items.subList(0, last)) + ' ' + conjunction + ' ' + items.get(last);
  }

  static String count(String number, String noun) {
    return number + ' ' + noun + (number.equals("1") ? "" : "s");
  }

  static String amounts(Map<String, BigDecimal> byCurrency, String conjunction) {
    return list(
        byCurrency.entrySet().stream()
            .map(amount -> new Money(amount.getValue(), amount.getKey()).toString())
            .toList(),
        conjunction);
  }
}
