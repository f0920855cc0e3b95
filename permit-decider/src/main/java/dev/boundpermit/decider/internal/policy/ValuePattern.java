package dev.boundpermit.decider.internal.policy;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.boundpermit.core.internal.json.JsonNumbers;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.YamlSlips;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A pattern for a whole value. It is written for Python, and matched by RE2 in linear time. A dot
 * matches a line break too, or a value could evade a rule by having a second line.
 */
final class ValuePattern implements ParamEffect.Condition {
  private static final int MOST_STEPS = 10_000;
  private static final java.util.regex.Pattern TOKEN =
      java.util.regex.Pattern.compile(
          "(?s)\\\\u\\p{XDigit}{4}|\\\\U\\p{XDigit}{8}|\\\\.|\\[\\^?]?|\\{([0-9]{0,9})(?:,([0-9]{0,9}))?}|.");

  /**
   * Python's classes take in all of Unicode. With RE2's, a letter beyond ASCII would evade a rule.
   */
  private static final Map<String, String> CLASSES =
      Map.of("\\d", "\\p{Nd}", "\\w", "\\pL\\pN_", "\\s", "\\t-\\r\\x1c-\\x1f\\x85\\pZ");

  private static final int NO_ANCHOR = 0;
  private static final int START = 1;
  private static final int END = 2;
  private static final Map<String, Integer> ANCHORS =
      Map.of("^", START, "\\A", START, "$", END, "\\z", END, "\\Z", END);

  /** Between one {@code .*} and another, an anchor means what it does in a search. */
  private static final java.util.regex.Pattern OPEN_AT_BOTH_ENDS =
      java.util.regex.Pattern.compile("(?s)(?:\\(\\?[a-z]+\\))?\\.\\*.*(?<!\\\\)\\.\\*");

  /** Plain text with a star that does not follow a dot or a digit, as in a shell's wildcard. */
  private static final java.util.regex.Pattern GLOB =
      java.util.regex.Pattern.compile("(?=[^\\\\\\[(|+?{]*$).*[^.0-9]\\*.*");

  private final String source;
  private final Pattern pattern;
  private final boolean ignoresCase;

  ValuePattern(String source) {
    this.source = source;
    ignoresCase = Pattern.compile("\\(\\?[a-z]*i").matcher(source).find();
    if (source.length() > MOST_STEPS / 10) {
      throw new FormatException("a pattern has at most " + MOST_STEPS / 10 + " characters");
    }
    try {
      pattern = Pattern.compile(translated(source), Pattern.DOTALL);
    } catch (PatternSyntaxException e) {
      throw new FormatException(
          "the pattern cannot be used: "
              + e.getDescription()
              + " (patterns are RE2's, with no lookaround and no backreference)",
          e);
    }
  }

  String source() {
    return source;
  }

  /** A list or an object could hide the text that the rule is about, so it counts as a match. */
  @Override
  public ParamEffect.Match match(Object value) {
    return value instanceof Map
            || value instanceof List
            || spellings(value).anyMatch(pattern::matches)
        ? ParamEffect.Match.YES
        : ParamEffect.Match.NO;
  }

  /** Says why this pattern would not match what its author meant, if it would not. */
  Optional<String> ambiguity() {
    if (source.indexOf('\b') >= 0) {
      return Optional.of(
          "the pattern has a backspace, which is how YAML reads \\b in double quotes; use single"
              + " quotes");
    } else if (source.endsWith("\n")) {
      return Optional.of(
          "the pattern ends in a line break, which YAML adds to a block after | or >; write it on"
              + " one line, in single quotes");
    } else if (YamlSlips.oddSpaceIn(source).isPresent()) {
      return YamlSlips.oddSpaceIn(source);
    } else if (GLOB.matcher(source).matches()) {
      return Optional.of(
          "the pattern is a regular expression, in which * repeats the character before it; write"
              + " .* for any text");
    }
    return isAnchoredAtOneEnd()
        ? Optional.of(
            "the pattern is anchored at one end only, as if for a search, but it must match the"
                + " whole value; remove the anchor, and write .* where any text may stand")
        : Optional.empty();
  }

  /**
   * Tells whether any one path through the pattern's alternatives has an anchor at only one end, as
   * in {@code (^|\.)a$}.
   */
  private boolean isAnchoredAtOneEnd() {
    Set<Integer> ways = anchors(TOKEN.matcher(source + ')'), 0);
    return ways.contains(START) || ways.contains(END);
  }

  /** Reads to the end of a group, and returns the anchors that each way through it passes. */
  private Set<Integer> anchors(Matcher tokens, int groupStart) {
    Set<Integer> all = new HashSet<>();
    Set<Integer> ways = Set.of(NO_ANCHOR);
    int from = groupStart;
    boolean inSet = false;
    while (tokens.find()) {
      String token = tokens.group();
      if (inSet) {
        inSet = !endsSet(token);
      } else if (token.equals("|") || token.equals(")")) {
        boolean isOpen = OPEN_AT_BOTH_ENDS.matcher(source).region(from, tokens.start()).matches();
        all.addAll(isOpen ? Set.of(NO_ANCHOR) : ways);
        if (token.equals(")")) {
          break;
        }
        ways = Set.of(NO_ANCHOR);
        from = tokens.end();
      } else {
        inSet = token.startsWith("[");
        Set<Integer> next =
            token.equals("(")
                ? anchors(tokens, tokens.end())
                : Set.of(ANCHORS.getOrDefault(token, NO_ANCHOR));
        ways =
            ways.stream()
                .flatMap(way -> next.stream().map(anchor -> way | anchor))
                .collect(Collectors.toSet());
      }
    }
    return all;
  }

  private static boolean endsSet(String token) {
    return token.endsWith("]") && !token.startsWith("\\");
  }

  /**
   * Returns the ways in which a value can be written. A permit for 5e2 pays 500, so a pattern that
   * matches one form must match them all.
   */
  private Stream<String> spellings(Object value) {
    if (value instanceof Boolean flag) {
      return Stream.of(flag ? "True" : "False");
    } else if (value instanceof BigDecimal decimal) {
      return Stream.of(
          decimal.toString(),
          decimal.toPlainString(),
          Amounts.text(decimal),
          withDecimals(decimal, 1),
          withDecimals(decimal, 2),
          JsonNumbers.canonical(decimal.doubleValue()));
    }
    String text = value.toString();
    // To Python, the Turkish dotted and dotless i are cases of i.
    return ignoresCase
        ? Stream.of(text, text.replace('\u0130', 'i').replace('\u0131', 'i'))
        : Stream.of(text);
  }

  private static String withDecimals(BigDecimal number, int atLeast) {
    BigDecimal shortest = number.stripTrailingZeros();
    return shortest.setScale(Math.max(atLeast, shortest.scale())).toPlainString();
  }

  @Override
  public Map.Entry<String, Object> json() {
    return Map.entry("pattern", source);
  }

  /**
   * Translates a pattern from Python's syntax to RE2's. It also limits the size of the compiled
   * program, because RE2/J would try to build one of any size.
   */
  private static String translated(String source) {
    StringBuilder out = new StringBuilder();
    Deque<Long> stepsBeforeGroups = new ArrayDeque<>();
    long steps = 0;
    long last = 1;
    boolean inSet = false;
    for (Matcher tokens = TOKEN.matcher(source); tokens.find(); ) {
      String token = tokens.group();
      if (inSet) {
        inSet = !endsSet(token);
        out.append(token.startsWith("[") ? '\\' + token : escape(token, true));
      } else if (tokens.group(1) != null && !token.equals("{}")) {
        steps +=
            last
                * Math.max(
                    Long.parseLong('0' + tokens.group(1)),
                    Long.parseLong('0' + Objects.toString(tokens.group(2), "")));
        last = steps;
        out.append(token.replace("{,", "{0,"));
      } else {
        if (token.equals("(")) {
          stepsBeforeGroups.push(steps);
        }
        last =
            token.equals(")") && !stepsBeforeGroups.isEmpty() ? steps - stepsBeforeGroups.pop() : 1;
        steps++;
        inSet = token.startsWith("[");
        out.append(escape(token, false));
      }
      if (steps > MOST_STEPS) {
        throw new FormatException(
            "the pattern's repeats come to more than " + MOST_STEPS + " steps");
      }
    }
    return out.toString();
  }

  private static String escape(String token, boolean inSet) {
    String members = CLASSES.get(Text.lowerAscii(token));
    boolean negated = members != null && !CLASSES.containsKey(token);
    if ((negated && inSet) || token.equals("\\b") || token.equals("\\B")) {
      throw new FormatException(
          "the pattern's "
              + token
              + " would know only ASCII here; name the characters that you mean");
    } else if (members != null) {
      return inSet ? members : (negated ? "[^" : "[") + members + ']';
    } else if (token.length() > 2
        && token.startsWith("\\")
        && Text.lowerAscii(token).charAt(1) == 'u') {
      return "\\x{" + token.substring(2) + '}';
    }
    return token.equals("\\Z") ? "\\z" : token;
  }
}
