package dev.boundpermit.decider.internal.policy;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Effects that an action has when one of its parameters matches. */
public record ParamEffect(Parameter param, Condition condition, List<String> effects) {
  /** Whether a value matches a condition. */
  public enum Match {
    NO,
    YES,
    /** It is a link shortener, so it may lead anywhere. */
    OPAQUE
  }

  /** A pattern or a URL rule. */
  public sealed interface Condition permits ValuePattern, UrlRule {
    /** Throws a {@code FormatException} if the condition needs a URL and the value is not one. */
    Match match(Object value);

    /** Returns the name and the value of its setting. */
    Map.Entry<String, Object> json();
  }

  /**
   * Matches a value of the rule's parameter. If the rule treats the parameter as an amount, a
   * pattern is also tried on that amount, because 5000 and "5000.00" pay the same. A value that
   * cannot be read as an amount, such as "5e3", counts as a match, because a recipient might still
   * read it.
   */
  public Match match(Object value, Rule rule) {
    Match asSent = condition.match(value);
    return asSent == Match.NO && condition instanceof ValuePattern && rule.isAmount(param)
        ? Amounts.of(value).map(condition::match).orElse(Match.YES)
        : asSent;
  }

  Map<String, @Nullable Object> json() {
    return Snapshots.object(
        "param",
        param.name(),
        "add_effects",
        effects,
        condition.json().getKey(),
        condition.json().getValue());
  }
}
