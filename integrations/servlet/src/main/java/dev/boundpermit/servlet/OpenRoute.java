package dev.boundpermit.servlet;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.action.MethodOverride;
import dev.boundpermit.verifier.internal.action.RawPath;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A route that needs no permit.
 *
 * @param method empty for any
 * @param deep whether anything below the segments needs no permit either
 */
record OpenRoute(String text, String method, List<String> segments, boolean deep) {
  private static final Pattern FORM =
      Pattern.compile("(?:([A-Z]+) )?(/|(?:/(?:\\*|[\\w~@:.-]+))*(/\\*\\*|/)?)");
  private static final Pattern AMBIGUOUS = Pattern.compile("(?i)%(25|5c|[01])|(\\.|%2e){2}");

  static OpenRoute parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches() || parts.group(2).isEmpty()) {
      throw new IllegalArgumentException(
          "an open route is such as GET /health or /docs/**, not " + quote(text));
    }
    boolean deep = text.endsWith("/**");
    return new OpenRoute(
        text,
        Objects.toString(parts.group(1), ""),
        split(parts.group(2).replaceFirst("/\\*\\*$", "")),
        deep);
  }

  boolean admits(HttpServletRequest request, String path) {
    return fits(split(path), String::equals)
        && isPlain(path)
        && (method.isEmpty() || hasMethod(request));
  }

  /** A form that is posted can name another method in its body, which is not read here. */
  boolean overlaps(String routeMethod, String routePath) {
    return (method.isEmpty() || method.equals("POST") || covers(routeMethod))
        && fits(
            split(routePath),
            (literal, theirs) -> theirs.startsWith("{") || literal.equalsIgnoreCase(theirs));
  }

  private boolean fits(List<String> path, BiPredicate<String, String> same) {
    return (deep ? path.size() >= segments.size() : path.size() == segments.size())
        && IntStream.range(0, segments.size())
            .allMatch(i -> segments.get(i).equals("*") || same.test(segments.get(i), path.get(i)));
  }

  private boolean covers(String other) {
    return method.equals(other) || (method.equals("GET") && other.equals("HEAD"));
  }

  private boolean hasMethod(HttpServletRequest request) {
    try {
      MethodOverride.refuseFields(PublicOrigin.AS_RECEIVED.request(request, new byte[0]));
      // The values are the application's business, however they are escaped.
      PercentDecoding.pairs(Objects.toString(request.getQueryString(), "").replaceAll("=[^&]*", ""))
          .forEach(pair -> MethodOverride.refuseParameter(pair.getKey()));
      return covers(request.getMethod());
    } catch (FormatException mayBeAnother) {
      return false;
    }
  }

  private static boolean isPlain(String path) {
    try {
      var unused = RawPath.segments(path.replaceFirst("(?<=[^/])/$", ""));
      return !AMBIGUOUS.matcher(path).find();
    } catch (FormatException ambiguous) {
      return false;
    }
  }

  /** A last slash makes no segment. */
  private static List<String> split(String path) {
    return path.length() <= 1 ? List.of() : List.of(path.substring(1).split("/", 0));
  }
}
