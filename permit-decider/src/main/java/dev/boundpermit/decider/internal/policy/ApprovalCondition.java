package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One condition under {@code when}. It holds whenever the action gives nothing to compare. */
public sealed interface ApprovalCondition {
  /**
   * Whether a condition holds.
   *
   * @param seen what was compared, as a clause for people
   */
  record Finding(boolean holds, String seen) {}

  /** Tests an action, whose cost is null if it is unknown. */
  Finding test(Map<String, @Nullable Object> params, @Nullable Money cost);

  /** Returns the parameters that it reads, besides those of the cost. */
  List<Parameter> parameters();

  Map<String, @Nullable Object> json();

  /** The cost is more than its currency's threshold. */
  record CostAbove(NavigableMap<String, BigDecimal> thresholds) implements ApprovalCondition {
    @Override
    public Finding test(Map<String, @Nullable Object> params, @Nullable Money cost) {
      if (cost == null) {
        return new Finding(true, "the cost cannot be read");
      }
      BigDecimal threshold = thresholds.get(cost.currency());
      if (threshold == null) {
        return new Finding(true, "there is no threshold for " + cost.currency());
      }
      boolean above = cost.amount().compareTo(threshold) > 0;
      return new Finding(
          above,
          "the cost, "
              + cost
              + (above ? ", is above " : ", is not above ")
              + new Money(threshold, cost.currency()));
    }

    @Override
    public List<Parameter> parameters() {
      return List.of();
    }

    @Override
    public Map<String, @Nullable Object> json() {
      return Snapshots.object("cost_above", Money.json(thresholds));
    }
  }

  /** A parameter is a number above a threshold. */
  record Above(Parameter at, BigDecimal threshold) implements ApprovalCondition {
    @Override
    public Finding test(Map<String, @Nullable Object> params, @Nullable Money cost) {
      return Amounts.of(at.valueIn(params))
          .map(value -> value.compareTo(threshold) > 0)
          .map(
              above ->
                  new Finding(
                      above,
                      quote(at.name())
                          + (above ? " is above " : " is not above ")
                          + Amounts.text(threshold)))
          .orElseGet(() -> new Finding(true, quote(at.name()) + " is missing or is not a number"));
    }

    @Override
    public List<Parameter> parameters() {
      return List.of(at);
    }

    @Override
    public Map<String, @Nullable Object> json() {
      return Snapshots.object("at", at.name(), "above", threshold);
    }
  }

  /**
   * A parameter is one of some values, or is none of them. Respelling a value must not avoid the
   * approval, so any spelling counts as one of them, and only the listed spelling counts against
   * being none of them.
   */
  record Listed(Parameter at, boolean oneOf, NavigableSet<String> values)
      implements ApprovalCondition {
    @Override
    public Finding test(Map<String, @Nullable Object> params, @Nullable Money cost) {
      Object value = at.valueIn(params);
      Object word = value instanceof Boolean flag ? flag.toString() : value;
      String folded = Identifiers.folded(word).orElse(null);
      if (folded == null) {
        return new Finding(true, quote(at.name()) + " is missing or cannot be compared");
      }
      boolean listed =
          oneOf
              ? values.stream()
                  .anyMatch(one -> isAlike(folded, Identifiers.folded(one).orElseThrow()))
              : values.contains(Identifiers.text(word).orElseThrow());
      return new Finding(
          listed == oneOf,
          quote(at.name())
              + (listed ? " is one of " : " is none of ")
              + JsonWriter.brief(List.copyOf(values)));
    }

    @Override
    public List<Parameter> parameters() {
      return List.of(at);
    }

    @Override
    public Map<String, @Nullable Object> json() {
      return Snapshots.object("at", at.name(), oneOf ? "one_of" : "none_of", List.copyOf(values));
    }

    /** Returns the listed values that none of these would match. */
    List<String> notAmong(Collection<String> possible) {
      List<String> folded =
          possible.stream().flatMap(one -> Identifiers.folded(one).stream()).toList();
      return values.stream()
          .filter(
              value ->
                  folded.stream()
                      .noneMatch(one -> isAlike(one, Identifiers.folded(value).orElseThrow())))
          .toList();
    }

    /** A service that reads a number takes "7.0" for 7. */
    private static boolean isAlike(String one, String other) {
      return one.equals(other)
          || Amounts.of(one)
              .map(Amounts::text)
              .filter(number -> Amounts.of(other).map(Amounts::text).equals(Optional.of(number)))
              .isPresent();
    }
  }
}
