package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code limits}: the most calls, or the most money in each currency, that a window
 * allows. It has a counter for each caller or value that {@code per} tells apart.
 *
 * @param owner the action type, or the effect with {@link Effect#PREFIX}
 * @param id names its counters. It depends only on the owner, the name, {@code per} and the window,
 *     so that any other change keeps what was counted.
 * @param per the parameters of {@code per}, in the order of their paths
 * @param most by currency, or under {@link #CALLS}
 */
public record Limit(
    String owner,
    String name,
    String id,
    boolean perCaller,
    List<Parameter> per,
    Window window,
    NavigableMap<String, BigDecimal> most) {
  /** The dimension of a limit that is not on money. */
  public static final String CALLS = "calls";

  /** The word in {@code per} that is not a parameter. */
  public static final String CALLER = "caller";

  private static final int ID_LENGTH = 24;

  static Limit of(
      String owner,
      String name,
      boolean perCaller,
      List<Parameter> per,
      Window window,
      NavigableMap<String, BigDecimal> most) {
    List<Parameter> sorted = per.stream().sorted(Comparator.comparing(Parameter::pointer)).toList();
    String identity =
        JsonWriter.compact(
            List.of(
                owner,
                name,
                perCaller,
                sorted.stream().map(Parameter::path).toList(),
                window instanceof Window.Rolling rolling
                    ? rolling.span().length().toString()
                    : window.text()));
    String id =
        HexFormat.of().formatHex(Digests.sha256(identity.getBytes(UTF_8))).substring(0, ID_LENGTH);
    return new Limit(owner, name, id, perCaller, sorted, window, most);
  }

  /** Returns the name that a budget shows, such as {@code payments.refund.agent-day}. */
  public String fullName() {
    return owner + '.' + name;
  }

  public boolean isMoney() {
    return !most.containsKey(CALLS);
  }

  /** Returns the entries of {@code per}, in the order of {@link #values}. */
  public List<String> perNames() {
    return Stream.concat(
            perCaller ? Stream.of(CALLER) : Stream.empty(), per.stream().map(Parameter::name))
        .toList();
  }

  /** Says why an action does not give the values that select a counter, if it does not. */
  public Optional<String> fault(Map<String, @Nullable Object> params) {
    return per.stream()
        .filter(parameter -> Identifiers.folded(parameter.valueIn(params)).isEmpty())
        .findFirst()
        .flatMap(
            parameter ->
                Bounds.about(
                    parameter,
                    (parameter.isIn(params) ? "must be " + Identifiers.EXPECTED : "is missing")
                        + ", and the limit "
                        + quote(name)
                        + " counts by it"));
  }

  /** Returns the values that select the counter of an action that has no {@link #fault}. */
  public List<String> values(String caller, Map<String, @Nullable Object> params) {
    return Stream.concat(
            perCaller ? Stream.of(caller) : Stream.empty(),
            per.stream()
                .map(parameter -> Identifiers.folded(parameter.valueIn(params)).orElseThrow()))
        .toList();
  }

  Map<String, @Nullable Object> json() {
    return Snapshots.object(
        "name", name,
        "per", perNames(),
        "window", window.text(),
        "calls", most.get(CALLS),
        "amount", isMoney() ? Money.json(most) : null);
  }
}
