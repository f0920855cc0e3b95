package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.text.TwinNames;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value in an action's parameters, as a policy names it: by its name at the top level, or by a
 * JSON Pointer (RFC 6901).
 *
 * @param name as the policy spells it
 * @param path the names and indexes that lead to it
 */
public record Parameter(String name, List<String> path) implements Comparable<Parameter> {
  /** Other languages write a path or a list with these, so a name that has one is ambiguous. */
  private static final Pattern SEPARATORS = Pattern.compile("[./\\[\\],\\s]+");

  private static final int DEEPEST = JsonLimits.DEFAULT.depth();
  private static final Pattern BAD_ESCAPE = Pattern.compile("~(?![01])");
  private static final Pattern INDEX = Pattern.compile("0|[1-9][0-9]{0,8}");

  static Parameter of(String spelled) {
    if (!spelled.startsWith("/")) {
      return new Parameter(spelled, List.of(spelled));
    }
    return new Parameter(
        spelled,
        Stream.of(spelled.substring(1).split("/", DEEPEST + 1))
            .map(step -> step.replace("~1", "/").replace("~0", "~"))
            .toList());
  }

  /** Names the value at a path, for a message. */
  static Parameter at(List<String> path) {
    boolean isPlain =
        path.size() == 1 && !path.get(0).isEmpty() && !SEPARATORS.matcher(path.get(0)).find();
    return new Parameter(isPlain ? path.get(0) : pointer(path), List.copyOf(path));
  }

  static boolean isIndex(String step) {
    return INDEX.matcher(step).matches();
  }

  /** Tells whether one of these names the same value, as {@code /a} and {@code a} do. */
  boolean isAmong(Collection<Parameter> others) {
    return others.stream().anyMatch(other -> other.path.equals(path));
  }

  /**
   * Tells whether this name could be a mistake for another: a service might read the two as the
   * same name, they are one typo apart, or they are the same name at different depths.
   */
  boolean resembles(Parameter other) {
    String mine = String.join("/", path);
    String theirs = String.join("/", other.path);
    return TwinNames.alike(mine, theirs)
        || mine.endsWith('/' + theirs)
        || theirs.endsWith('/' + mine)
        || isOneTypoApart(mine, theirs);
  }

  /** A character is added, dropped or changed, or two neighbours are swapped. */
  private static boolean isOneTypoApart(String one, String other) {
    int start = Arrays.mismatch(one.toCharArray(), other.toCharArray());
    if (start < 0) {
      return false;
    }
    int oneEnd = one.length();
    int otherEnd = other.length();
    while (Math.min(oneEnd, otherEnd) > start
        && one.charAt(oneEnd - 1) == other.charAt(otherEnd - 1)) {
      oneEnd--;
      otherEnd--;
    }
    return Math.max(oneEnd, otherEnd) - start <= 1
        || (oneEnd - start == 2
            && otherEnd == oneEnd
            && one.charAt(start) == other.charAt(start + 1)
            && one.charAt(start + 1) == other.charAt(start));
  }

  /** Returns its value, or null if it is absent. */
  public @Nullable Object valueIn(Map<String, @Nullable Object> params) {
    return follow(params, path);
  }

  /** Tells whether it is there, even as null. */
  boolean isIn(Map<String, @Nullable Object> params) {
    Object parent = follow(params, path.subList(0, path.size() - 1));
    String last = path.get(path.size() - 1);
    return parent instanceof Map<?, ?> members
        ? members.containsKey(last)
        : parent instanceof List<?> elements && has(elements, last);
  }

  /** Says why this name would not find the value that its author meant, if it would not. */
  Optional<String> ambiguity() {
    if (name.contains("*")) {
      return Optional.of(quote(name) + " does not point to one value: there are no wildcards");
    } else if (name.startsWith("/")) {
      if (BAD_ESCAPE.matcher(name).find()) {
        return Optional.of(quote(name) + " is not a JSON Pointer: write ~0 for ~, and ~1 for /");
      } else if (path.size() > DEEPEST) {
        return Optional.of(quote(name) + " has more than " + DEEPEST + " steps");
      }
      return path.contains("") || path.contains("-")
          ? Optional.of(
              quote(name) + " does not point to one value: each step must be a name or an index")
          : Optional.empty();
    } else if (!SEPARATORS.matcher(name).find()) {
      return Optional.empty();
    }
    List<String> steps =
        SEPARATORS
            .splitAsStream(name.replaceFirst("^\\$\\.", ""))
            .filter(step -> !step.isEmpty())
            .toList();
    return Optional.of(
        quote(name)
            + " is ambiguous: write "
            + quote(pointer(steps))
            + " for a nested value, or "
            + quote(pointer(path))
            + " for one parameter of exactly this name");
  }

  /** Returns its JSON Pointer, however the policy spells it. */
  String pointer() {
    return pointer(path);
  }

  @Override
  public int compareTo(Parameter other) {
    return name.compareTo(other.name);
  }

  private static String pointer(List<String> path) {
    return path.stream()
        .map(step -> '/' + step.replace("~", "~0").replace("/", "~1"))
        .collect(Collectors.joining());
  }

  private static @Nullable Object follow(Object root, List<String> steps) {
    Object value = root;
    for (String step : steps) {
      if (value instanceof List<?> elements) {
        value = has(elements, step) ? elements.get(Integer.parseInt(step)) : null;
      } else {
        value = value instanceof Map<?, ?> members ? members.get(step) : null;
      }
    }
    return value;
  }

  private static boolean has(List<?> elements, String step) {
    return isIndex(step) && Integer.parseInt(step) < elements.size();
  }
}
