package dev.boundpermit.cli.openapi;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.action.Route;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An operation's path, as near to a route's as it can be spelled.
 *
 * @param fault why no route has exactly this path. The segments then match at least its requests
 */
record PathTemplate(List<Segment> segments, boolean lastSlash, @Nullable String fault) {
  private static final Pattern VARIABLE = Pattern.compile("\\{([^{}]+)}");
  private static final Pattern TO_ENCODE =
      Pattern.compile("[^A-Za-z0-9._~%!$&'()*+,=:@-]++|%(?!\\p{XDigit}{2})");

  /**
   * A literal, or a variable with the text that follows it.
   *
   * @param widened whether the variable stands for more, as it does for {@code {name}.{ext}}
   */
  record Segment(@Nullable String variable, String text, boolean widened) {
    /** Compares as a router that ignores letter case does. */
    boolean covers(Segment other) {
      return variable == null
          ? other.variable == null && text.equalsIgnoreCase(other.text)
          : other.text.regionMatches(
                  true, other.text.length() - text.length(), text, 0, text.length())
              && (other.variable != null || other.text.length() > text.length());
    }
  }

  static PathTemplate parse(String path) {
    String[] parts = path.split("[?#]", 2);
    String fault =
        parts.length > 1
            ? "its path has a ? or a #, and a route is chosen by the path alone"
            : null;
    List<Segment> segments = new ArrayList<>();
    for (String text : parts[0].split("/", -1)) {
      List<MatchResult> variables = VARIABLE.matcher(text).results().toList();
      MatchResult last = variables.isEmpty() ? null : variables.get(variables.size() - 1);
      String literal = text.substring(last == null ? 0 : last.end());
      // Many servers ignore what follows a semicolon.
      Segment segment =
          new Segment(
              last == null ? null : last.group(1),
              encoded(literal.replaceFirst("(?s);.*", "")),
              last != null && last.start() > 0);
      if (segment.widened) {
        fault =
            "the segment " + quote(text) + " has text before a variable, which a route cannot have";
      } else if (literal.matches("(?s).*[;{}].*")) {
        fault = "the segment " + quote(text) + " has a semicolon or a stray brace";
      }
      if (!text.isEmpty() && !isRoutable(segment)) {
        fault = "the recipient refuses every path with the segment " + quote(text);
      } else if (!text.isEmpty()) {
        segments.add(segment);
      }
    }
    if (parts[0].contains("//")) {
      fault = "the recipient refuses every path with an empty segment";
    }
    return new PathTemplate(segments, parts[0].endsWith("/") && !segments.isEmpty(), fault);
  }

  private static boolean isRoutable(Segment segment) {
    try {
      return Route.parse("GET /" + (segment.variable == null ? "" : "{x}") + segment.text + "/x")
          != null;
    } catch (FormatException refused) {
      return false;
    }
  }

  private static String encoded(String literal) {
    HexFormat escapes = HexFormat.of().withPrefix("%").withUpperCase();
    return TO_ENCODE
        .matcher(literal)
        .replaceAll(run -> escapes.formatHex(run.group().getBytes(UTF_8)));
  }

  List<String> variables() {
    return segments.stream().flatMap(segment -> Stream.ofNullable(segment.variable)).toList();
  }

  /**
   * Spells the path, with what the function gives for the first variable, the second, and so on.
   */
  String spelled(IntFunction<String> variable) {
    StringJoiner path = new StringJoiner("/", "/", lastSlash ? "/" : "");
    int seen = 0;
    for (Segment segment : segments) {
      path.add((segment.variable == null ? "" : variable.apply(seen++)) + segment.text);
    }
    return path.toString();
  }

  /** Tells whether a lenient router could take one request for both. */
  boolean overlaps(PathTemplate other) {
    if (segments.size() != other.segments.size()) {
      return false;
    }
    for (int i = segments.size() - 1; i >= 0; i--) {
      if (!segments.get(i).covers(other.segments.get(i))
          && !other.segments.get(i).covers(segments.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** Tells whether every router prefers this path to another that it overlaps. */
  boolean winsOver(PathTemplate other) {
    return other.covers(this)
        && !covers(other)
        && indexes()
            .noneMatch(i -> other.segments.get(i).widened && segments.get(i).variable != null);
  }

  /** Tells whether this path matches every request of another that it overlaps. */
  boolean covers(PathTemplate other) {
    return indexes().allMatch(i -> segments.get(i).covers(other.segments.get(i)));
  }

  /** Returns the part of this path that another overlaps. */
  PathTemplate narrowedTo(PathTemplate other) {
    return new PathTemplate(
        indexes()
            .mapToObj(
                i -> (other.segments.get(i).covers(segments.get(i)) ? this : other).segments.get(i))
            .toList(),
        lastSlash,
        null);
  }

  private IntStream indexes() {
    return IntStream.range(0, segments.size());
  }
}
