package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.fasterxml.jackson.core.JsonPointer;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.TwinNames;
import dev.boundpermit.verifier.trust.Limit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the values that a limit is on, in an action or in a permit's entry. */
public final class LimitedValues {

  /** One level of a name for a form's decoder, in {@code a[b]}, {@code [a]} or {@code a.b}. */
  private static final Pattern WORD = Pattern.compile("[^\\[\\].]++");

  /**
   * A value that is outside a limit.
   *
   * @param pointer where it is
   * @param found what is there, for an operator
   */
  record Violation(String pointer, String found) {}

  /** Stands for a value that is not there. */
  private enum Absent {
    VALUE
  }

  /** Stands for a value that is not at its pointer, but that an application might still find. */
  private record Unreadable(String cause) {}

  private LimitedValues() {}

  /** Returns the first value that is outside the limit, whose own pointer is given. */
  static Optional<Violation> violation(Limit limit, String pointer, Map<?, ?> members) {
    String array = limit.array().orElse(null);
    if (array == null) {
      return check(limit, valueAt(JsonPointer.compile(pointer), members, limit))
          .map(found -> new Violation(pointer, found));
    }
    Object found = valueAt(JsonPointer.compile(array), members, limit);
    if (!(found instanceof List<?> elements)) {
      return found == Absent.VALUE && limit.isOptional()
          ? Optional.empty()
          : Optional.of(new Violation(array, describe(found) + ", where an array must be"));
    }
    JsonPointer inElement = JsonPointer.compile(pointer);
    for (int i = 0; i < elements.size(); i++) {
      Optional<String> outside = check(limit, valueAt(inElement, elements.get(i), limit));
      if (outside.isPresent()) {
        return Optional.of(new Violation(array + '/' + i + pointer, outside.get()));
      }
    }
    return Optional.empty();
  }

  /** Says how an action stands to a limit, so that a person can see that its pointers are right. */
  public static String explain(Limit limit, Map<?, ?> members) {
    return violation(limit, limit.actionAt(), members)
        .map(violation -> "outside: " + violation.found())
        .orElseGet(() -> findsAValue(limit, members) ? "within" : "passes, with no value found");
  }

  private static boolean findsAValue(Limit limit, Map<?, ?> members) {
    Object parents =
        limit.array().isEmpty()
            ? List.of(members)
            : valueAt(JsonPointer.compile(limit.array().orElseThrow()), members, limit);
    JsonPointer pointer = JsonPointer.compile(limit.actionAt());
    return parents instanceof List<?> elements
        && elements.stream().anyMatch(parent -> valueAt(pointer, parent, limit) != Absent.VALUE);
  }

  private static Optional<String> check(Limit limit, @Nullable Object value) {
    return (value == Absent.VALUE ? limit.isOptional() : limit.allows(value))
        ? Optional.empty()
        : Optional.of(describe(value));
  }

  private static String describe(@Nullable Object value) {
    if (value instanceof Unreadable unreadable) {
      return unreadable.cause();
    }
    return value == Absent.VALUE ? "no value" : JsonWriter.brief(value);
  }

  private static @Nullable Object valueAt(
      JsonPointer pointer, @Nullable Object value, Limit limit) {
    if (value == null && limit.isNullable()) {
      return Absent.VALUE;
    } else if (pointer.matches()) {
      return value;
    } else if (value instanceof Map<?, ?> members) {
      String name = pointer.getMatchingProperty();
      if (members.containsKey(name)) {
        return valueAt(pointer.tail(), members.get(name), limit);
      }
      return limit.isOptional() ? absentFrom(members, name) : Absent.VALUE;
    } else if (value instanceof List<?> elements && pointer.mayMatchElement()) {
      return pointer.getMatchingIndex() < elements.size()
          ? valueAt(pointer.tail(), elements.get(pointer.getMatchingIndex()), limit)
          : Absent.VALUE;
    }
    return new Unreadable("no value, since its parent is " + JsonWriter.brief(value));
  }

  /**
   * An absent value passes, so no other member may be one that a decoder could read in its place.
   * That includes {@code a[0]} and {@code a.b} for {@code a}, Spring's default value {@code !a},
   * and an object {@code a} for {@code a.b}.
   */
  private static Object absentFrom(Map<?, ?> members, String name) {
    String wanted = TwinNames.foldAlphanumerics(name);
    for (Map.Entry<?, ?> member : members.entrySet()) {
      String key = (String) member.getKey();
      String found = TwinNames.foldAlphanumerics(key);
      if (found.equals(wanted)
          || startsWithWords(key, wanted)
          || (member.getValue() instanceof Map && startsWithWords(name, found))) {
        return new Unreadable(
            "the name " + quote(key) + ", which a decoder could take for " + quote(name));
      }
    }
    return Absent.VALUE;
  }

  /** Tells whether the name's first words, one or more, have exactly these letters. */
  private static boolean startsWithWords(String name, String letters) {
    StringBuilder start = new StringBuilder();
    Matcher word = WORD.matcher(name);
    while (start.length() < letters.length() && word.find()) {
      start.append(TwinNames.foldAlphanumerics(word.group()));
    }
    return !letters.isEmpty() && letters.contentEquals(start);
  }
}
