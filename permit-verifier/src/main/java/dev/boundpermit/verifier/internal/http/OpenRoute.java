package dev.boundpermit.verifier.internal.http;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.action.LooseSegments;
import dev.boundpermit.verifier.internal.action.MethodOverride;
import dev.boundpermit.verifier.internal.action.Route;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A route that needs no permit.
 *
 * @param method empty for any
 * @param deep whether anything below the segments needs no permit either
 */
public record OpenRoute(String text, String method, List<String> segments, boolean deep) {
  private static final Pattern FORM =
      Pattern.compile("(?:([A-Z]+) )?(/|(?:/(?:\\*|[\\w~@:.-]+))*(/\\*\\*|/)?)");

  /** Some servers begin the query at a semicolon, and some separate its parameters by one. */
  private static final Pattern PARAMETER_NAME = Pattern.compile("[?&;]([^?&;=]*)");

  /** Parses a route as an operator writes it. */
  public static OpenRoute parse(String text) {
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

  boolean admits(Set<String> readings, Supplier<Request> head) {
    return readings.stream().allMatch(path -> fits(split(path), String::equals))
        && (method.isEmpty() || hasMethod(head.get(), readings));
  }

  /**
   * A form that is posted can name another method in its body, which is not read here. Every open
   * route lets a preflight's {@code OPTIONS} through.
   */
  boolean overlaps(String routeMethod, String routePath) {
    return (method.isEmpty()
            || method.equals("POST")
            || covers(routeMethod)
            || routeMethod.equals("OPTIONS"))
        && fits(split(routePath), OpenRoute::mayMatch);
  }

  /**
   * The text after a variable counts anywhere in the literal, since some routers drop an extension.
   */
  private static boolean mayMatch(String literal, String routeSegment) {
    return routeSegment.startsWith("{")
        ? LooseSegments.of(literal)
            .contains(LooseSegments.of(routeSegment.substring(routeSegment.indexOf('}') + 1)))
        : literal.equalsIgnoreCase(routeSegment);
  }

  /** Returns it as a route of the trust would be written; empty if it ends in {@code **}. */
  Optional<Route> asRoute(String ifAnyMethod) {
    String path = text.substring(text.indexOf('/')).replace("*", "{any}");
    return deep
        ? Optional.empty()
        : Optional.of(Route.parse((method.isEmpty() ? ifAnyMethod : method) + ' ' + path));
  }

  private boolean fits(List<String> path, BiPredicate<String, String> same) {
    return (deep ? path.size() >= segments.size() : path.size() == segments.size())
        && IntStream.range(0, segments.size())
            .allMatch(i -> segments.get(i).equals("*") || same.test(segments.get(i), path.get(i)));
  }

  private boolean covers(String other) {
    return method.equals(other) || (method.equals("GET") && other.equals("HEAD"));
  }

  private boolean hasMethod(Request head, Set<String> readings) {
    try {
      MethodOverride.refuseFields(head);
      refuseMethodParameters('?' + head.query());
      readings.forEach(OpenRoute::refuseMethodParameters);
    } catch (FormatException mayBeAnother) {
      return false;
    }
    return covers(head.method())
        || CorsPreflight.askedMethod(head).filter(this::covers).isPresent();
  }

  /** The values are the application's business, however they are escaped. */
  private static void refuseMethodParameters(String target) {
    PARAMETER_NAME
        .matcher(target)
        .results()
        .map(name -> LooseSegments.decodeValidEscapes(name.group(1).replace('+', ' ')))
        .forEach(MethodOverride::refuseParameter);
  }

  /** A last slash makes no segment. */
  private static List<String> split(String path) {
    String inner = path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
    return inner.isEmpty() ? List.of() : List.of(inner.substring(1).split("/", -1));
  }
}
