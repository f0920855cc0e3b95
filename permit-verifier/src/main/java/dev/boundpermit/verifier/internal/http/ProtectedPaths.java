package dev.boundpermit.verifier.internal.http;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Which requests need a permit by the operator's settings, before {@link PermitScope} lays them
 * beside the trust's routes. Routers disagree on what a path means, so a path is protected if any
 * {@linkplain PathReadings reading} of it is, and an open route must match every reading.
 *
 * @param prefixes as {@link #prefix} returns them; with none, every path is protected
 */
public record ProtectedPaths(List<String> prefixes, List<OpenRoute> open) {
  private static final Pattern SEPARATORS = Pattern.compile("[/\\s]+");

  /** Parses a protected path as an operator writes it. */
  public static String prefix(String path) {
    String plain = path.replaceFirst("/\\*\\*$|/$", "");
    if (!path.startsWith("/") || !plain.matches("(/[\\w~@:.-]+)*")) {
      throw new IllegalArgumentException(
          "a protected path is a plain prefix, such as /v1 or /v1/**, not " + quote(path));
    }
    return loosely(plain);
  }

  /**
   * Returns whether a request must come with a permit.
   *
   * @param path the raw path by which the request is routed, as callers write it
   * @param head the request without its body, which only an open route with a method asks for
   */
  boolean needsPermit(String path, Supplier<Request> head) {
    return PathReadings.of(path)
        .map(
            readings ->
                contains(readings)
                    && open.stream().noneMatch(route -> route.admits(readings, head)))
        .orElse(true);
  }

  /** Tells whether a path of the trust is under a protected prefix. */
  boolean covers(String routePath) {
    return PathReadings.of(routePath).map(this::contains).orElse(true);
  }

  private boolean contains(Set<String> readings) {
    return prefixes.isEmpty()
        || readings.stream()
            .map(ProtectedPaths::loosely)
            .anyMatch(
                path ->
                    prefixes.stream()
                        .anyMatch(
                            prefix -> isUnder(path, prefix) || continuesInParameter(path, prefix)));
  }

  /**
   * Jersey cuts its base off the raw path by length, while its container ignores parameters. So it
   * takes {@code /api;orders} for {@code /api/orders}.
   */
  private static boolean continuesInParameter(String path, String prefix) {
    if (path.indexOf(';') < 0) {
      return false;
    }
    Deque<String> ahead = new ArrayDeque<>(List.of(prefix.split("/")));
    ahead.remove("");
    for (String segment : path.split("/", -1)) {
      List<String> parts = List.of(segment.split(";", -1));
      if (!parts.get(0).isEmpty() && !parts.get(0).equals(ahead.poll())) {
        return false;
      } else if (parts.stream().skip(1).anyMatch(text -> ahead.stream().anyMatch(text::endsWith))) {
        return true;
      }
    }
    return false;
  }

  /** Some routers take {@code /transfers.json} for {@code /transfers}. */
  private static boolean isUnder(String path, String prefix) {
    return path.startsWith(prefix)
        && (path.length() == prefix.length() || !isWordCharacter(path.charAt(prefix.length())));
  }

  private static boolean isWordCharacter(char c) {
    return Character.isLetterOrDigit(c) || c == '-' || c == '_';
  }

  private static String loosely(String path) {
    return SEPARATORS
        .matcher(path)
        .replaceAll("/")
        .toUpperCase(Locale.ROOT)
        .toLowerCase(Locale.ROOT);
  }
}
