package dev.boundpermit.verifier.internal.action;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A method and a path, each of whose segments is a literal or a {@code {variable}}. */
public final class Route {
  private static final Pattern FORM = Pattern.compile("([A-Z][A-Z0-9_-]*) (/\\S*)");
  private static final Pattern VARIABLE = Pattern.compile("\\{[A-Za-z0-9_.-]+}");
  private static final Pattern LITERAL = Pattern.compile("[A-Za-z0-9._~%!$&'()*+,=:@-]+");

  private final String method;
  private final List<String> segments;

  private Route(String method, List<String> segments) {
    this.method = method;
    this.segments = segments;
  }

  public static Route parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new FormatException(
          "a route is an upper-case method, a space and a path, such as POST /v1/transfers, not "
              + quote(text));
    }
    List<String> segments = RawPath.segments(parts.group(2));
    for (String segment : segments) {
      if (!VARIABLE.matcher(segment).matches() && !LITERAL.matcher(segment).matches()) {
        throw new FormatException(
            "the route's segment "
                + quote(segment)
                + " is neither a whole {variable} nor a literal as a URL spells it");
      }
    }
    return new Route(parts.group(1), segments);
  }

  public String method() {
    return method;
  }

  public List<String> variables() {
    return segments.stream().filter(Route::isVariable).map(Route::nameOf).toList();
  }

  /** Tells whether a request with this method and these raw segments is on this route. */
  public boolean matches(String method, List<String> path) {
    return agrees(method, path, String::equals);
  }

  /** Tells whether some request is on both routes. */
  public boolean overlaps(Route other) {
    return agrees(
        other.method,
        other.segments,
        (literal, theirs) -> isVariable(theirs) || literal.equals(theirs));
  }

  /** Returns the variables of a path that {@link #matches}, decoded. */
  public Map<String, String> valuesIn(List<String> path) {
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < segments.size(); i++) {
      if (isVariable(segments.get(i))) {
        values.put(nameOf(segments.get(i)), PercentDecoding.segment(path.get(i)));
      }
    }
    return values;
  }

  private boolean agrees(
      String method, List<String> path, BiPredicate<String, String> literalFits) {
    if (!this.method.equals(method) || segments.size() != path.size()) {
      return false;
    }
    for (int i = 0; i < segments.size(); i++) {
      if (!isVariable(segments.get(i)) && !literalFits.test(segments.get(i), path.get(i))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isVariable(String segment) {
    return segment.startsWith("{");
  }

  private static String nameOf(String variable) {
    return variable.substring(1, variable.length() - 1);
  }
}
