package dev.boundpermit.verifier.trust;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A bound on one value of what an issuer grants. Immutable.
 *
 * <p>It is checked twice: on the permit's {@code authorization_details} entry, and on the action
 * itself. A value that is missing or unreadable is outside it. Amounts compare as exact decimals,
 * bounds included, whether they are numbers or strings that spell a JSON number.
 *
 * <p>A limit that is {@link #optional} or on {@link #each} element is checked on the action alone,
 * since a permit's entry may leave a long value out.
 */
public final class Limit {
  private static final Pattern BAD_ESCAPE = Pattern.compile("~(?![01])");
  private static final Pattern WILDCARD = Pattern.compile("/\\*(/|$)");

  private enum Presence {
    REQUIRED,
    OPTIONAL,
    NULLABLE
  }

  private final String at;
  private final String actionAt;
  private final @Nullable BigDecimal min;
  private final @Nullable BigDecimal max;
  private final List<String> choices;
  private final @Nullable String array;
  private final Presence presence;

  private Limit(
      String at,
      String actionAt,
      @Nullable BigDecimal min,
      @Nullable BigDecimal max,
      List<String> choices) {
    this(at, actionAt, min, max, choices, null, Presence.REQUIRED);
  }

  private Limit(
      String at,
      String actionAt,
      @Nullable BigDecimal min,
      @Nullable BigDecimal max,
      List<String> choices,
      @Nullable String array,
      Presence presence) {
    this.at = at.isEmpty() ? at : pointer(at);
    this.actionAt = actionAt.isEmpty() ? actionAt : pointer(actionAt);
    this.array = array;
    this.presence = presence;
    this.min = min;
    this.max = max;
    this.choices = choices;
  }

  /**
   * Keeps an amount between two bounds.
   *
   * @param at a JSON Pointer, such as {@code /amount_eur}
   */
  public static Limit between(String at, BigDecimal min, BigDecimal max) {
    if (min.compareTo(max) > 0) {
      throw new FormatException("min is above max");
    }
    return new Limit(at, at, min, max, List.of());
  }

  /** Keeps an amount at or above a bound. */
  public static Limit atLeast(String at, BigDecimal min) {
    return new Limit(at, at, requireNonNull(min, "min"), null, List.of());
  }

  /**
   * Keeps an amount from 0 up to a bound. To allow negative amounts too, use {@link #between}. If
   * the bound is itself negative, there is no lower one.
   */
  public static Limit atMost(String at, BigDecimal max) {
    return new Limit(at, at, max.signum() < 0 ? null : BigDecimal.ZERO, max, List.of());
  }

  /** Demands a string that is exactly one of these. */
  public static Limit oneOf(String at, String... choices) {
    if (choices.length == 0) {
      throw new FormatException("one_of needs at least one choice");
    }
    return new Limit(at, at, null, null, List.of(choices));
  }

  /** Returns this limit for an action that has the value elsewhere than the permit's entry does. */
  public Limit withActionAt(String actionAt) {
    return new Limit(at, actionAt, min, max, choices, array, presence);
  }

  /**
   * Returns this limit for every element of an array. Its own pointer then starts inside the
   * element, and may be empty, for the element itself.
   *
   * @param array a JSON Pointer into the action, such as {@code /lines}
   */
  public Limit each(String array) {
    return new Limit(at, actionAt, min, max, choices, pointer(array), presence);
  }

  /**
   * Returns this limit for a value that may be absent. A {@code null} does not count as absent, and
   * nor does a value under another spelling of the name.
   */
  public Limit optional() {
    return new Limit(
        at, actionAt, min, max, choices, array, isNullable() ? presence : Presence.OPTIONAL);
  }

  /**
   * Returns this limit for a value that is {@link #optional}, and for which a {@code null} counts
   * as absent. Use it only where the application treats the two alike.
   */
  public Limit nullable() {
    return new Limit(at, actionAt, min, max, choices, array, Presence.NULLABLE);
  }

  /** Returns the JSON Pointer to the array whose elements are limited, if there is one. */
  public Optional<String> array() {
    return Optional.ofNullable(array);
  }

  /** Tells whether the value may be absent. */
  public boolean isOptional() {
    return presence != Presence.REQUIRED;
  }

  /** Tells whether a {@code null} counts as absent. */
  public boolean isNullable() {
    return presence == Presence.NULLABLE;
  }

  /** Returns these limits as a list, or throws if one points at no value. */
  static List<Limit> listOf(Limit... limits) {
    for (Limit limit : limits) {
      if (limit.array == null && (limit.at.isEmpty() || limit.actionAt.isEmpty())) {
        throw notAPointer("");
      } else if ((limit.array != null || limit.isOptional())
          && WILDCARD.matcher(limit.array().orElse("") + limit.actionAt).find()) {
        throw new FormatException(
            "a pointer has no wildcard; for every element of one array, write {each: /lines, at: /qty}");
      }
    }
    return List.of(limits);
  }

  /** Returns the JSON Pointer into the permit's entry. */
  public String at() {
    return at;
  }

  /** Returns the JSON Pointer into the action. */
  public String actionAt() {
    return actionAt;
  }

  /** Tells whether a JSON value, as {@code Action.members()} holds them, is within this limit. */
  public boolean allows(@Nullable Object value) {
    if (!choices.isEmpty()) {
      return value instanceof String text && choices.contains(text);
    }
    return JsonNumbers.amount(value, JsonLimits.DEFAULT.numberSize())
        .filter(amount -> min == null || amount.compareTo(min) >= 0)
        .filter(amount -> max == null || amount.compareTo(max) <= 0)
        .isPresent();
  }

  /** Says what is allowed, for an operator. */
  @Override
  public String toString() {
    if (!choices.isEmpty()) {
      return "one of " + JsonWriter.brief(choices);
    }
    return "an amount" + (min == null ? "" : " from " + min) + (max == null ? "" : " up to " + max);
  }

  /** Returns what it allows, however that was spelled. */
  List<Object> meaning() {
    List<Object> meaning =
        new ArrayList<>(
            List.of(
                at,
                actionAt,
                min == null ? "" : min.stripTrailingZeros().toString(),
                max == null ? "" : max.stripTrailingZeros().toString(),
                new ArrayList<>(new TreeSet<>(choices))));
    if (array != null || isOptional()) {
      meaning.addAll(List.of(array().orElse(""), presence.name()));
    }
    return meaning;
  }

  private static String pointer(String text) {
    if (!text.startsWith("/") || BAD_ESCAPE.matcher(text).find()) {
      throw notAPointer(text);
    }
    return text;
  }

  private static FormatException notAPointer(String text) {
    return new FormatException(quote(text) + " is not a JSON Pointer to a member, such as /amount");
  }
}
