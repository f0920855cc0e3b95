package dev.boundpermit.verifier.internal.action;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A method and a path. Each segment of the path is a literal, a {@code {variable}}, or a variable
 * with text after it.
 */
public final class Route {
  private static final Pattern FORM = Pattern.compile("([A-Z][A-Z0-9_-]*) (/\\S*)");
  private static final Pattern SEGMENT =
      Pattern.compile("(?:\\{([A-Za-z0-9_.-]+)})?([A-Za-z0-9._~%!$&'()*+,=:@-]*)");

  /**
   * One segment of a route's path.
   *
   * @param variable null for a literal
   * @param text the literal, or what follows the variable
   */
  record Segment(@Nullable String variable, String text) {
    boolean matches(String raw) {
      return variable == null
          ? raw.equals(text)
          : raw.length() > text.length() && raw.endsWith(text);
    }

    boolean overlaps(Segment other) {
      if (variable == null) {
        return other.matches(text);
      }
      return other.variable == null
          ? matches(other.text)
          : text.endsWith(other.text) || other.text.endsWith(text);
    }

    /** Of two segments that overlap, the more specific one matches less. */
    int specificity() {
      return variable == null ? Integer.MAX_VALUE : text.length();
    }
  }

  private final String text;
  private final String method;
  private final List<Segment> segments;

  private Route(String text, String method, List<Segment> segments) {
    this.text = text;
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
    return new Route(
        text,
        parts.group(1),
        RawPath.segments(parts.group(2)).stream().map(Route::segment).toList());
  }

  private static Segment segment(String text) {
    Matcher parts = SEGMENT.matcher(text);
    if (!parts.matches()) {
      throw new FormatException(
          "the route's segment "
              + quote(text)
              + " is none of these: a literal as a URL spells it, a {variable}, or a variable with"
              + " such a literal after it");
    }
    return new Segment(parts.group(1), parts.group(2));
  }

  public String method() {
    return method;
  }

  List<Segment> segments() {
    return segments;
  }

  public List<String> variables() {
    return segments.stream().flatMap(segment -> Stream.ofNullable(segment.variable())).toList();
  }

  /** Tells whether a request with this method and these raw segments is on this route. */
  public boolean matches(String method, List<String> path) {
    if (!this.method.equals(method) || segments.size() != path.size()) {
      return false;
    }
    for (int i = 0; i < segments.size(); i++) {
      if (!segments.get(i).matches(path.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** Tells whether a router may give this route a request with that method. GET serves HEAD too. */
  public boolean serves(String requested) {
    return method.equals(requested) || (method.equals("GET") && requested.equals("HEAD"));
  }

  /** Tells whether some request is on both routes, and routers may disagree on which one wins. */
  public boolean conflictsWith(Route other) {
    return method.equals(other.method)
        && (sharesAPathWith(other)
            ? isMoreSpecificSomewhere(other) == other.isMoreSpecificSomewhere(this)
            : tiesByItsLastSlash(other) || other.tiesByItsLastSlash(this));
  }

  /**
   * Jakarta REST prefers the route with more literal characters. It counts a last slash, which it
   * ignores when it matches. So {@code /a/{x}/} ties with {@code /a/b}, and gets its requests.
   */
  private boolean tiesByItsLastSlash(Route other) {
    return text.endsWith("/")
        && segments.size() == other.segments.size() + 1
        && literalLength() + 1 == other.literalLength()
        && other.winsOver(new Route(text, method, segments.subList(0, other.segments.size())));
  }

  private int literalLength() {
    return segments.stream().mapToInt(segment -> segment.text().length()).sum();
  }

  /** Tells whether both routes have a path in common, and every router gives it to this one. */
  public boolean winsOver(Route other) {
    return sharesAPathWith(other)
        && isMoreSpecificSomewhere(other)
        && !other.isMoreSpecificSomewhere(this);
  }

  boolean isMoreSpecificSomewhere(Route other) {
    for (int i = 0; i < Math.min(segments.size(), other.segments.size()); i++) {
      if (segments.get(i).specificity() > other.segments.get(i).specificity()) {
        return true;
      }
    }
    return false;
  }

  private boolean sharesAPathWith(Route other) {
    if (segments.size() != other.segments.size()) {
      return false;
    }
    for (int i = 0; i < segments.size(); i++) {
      if (!segments.get(i).overlaps(other.segments.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** Returns the variables of a path that {@link #matches}, decoded. */
  public Map<String, String> valuesIn(List<String> path) {
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < segments.size(); i++) {
      Segment segment = segments.get(i);
      String variable = segment.variable();
      if (variable != null) {
        String raw = path.get(i);
        values.put(
            variable,
            PercentDecoding.segment(raw.substring(0, raw.length() - segment.text().length())));
      }
    }
    return values;
  }

  @Override
  public String toString() {
    return text;
  }
}
