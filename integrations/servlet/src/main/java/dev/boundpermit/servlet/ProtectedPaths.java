package dev.boundpermit.servlet;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.text.FormatException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Which requests need a permit. Routers disagree on what a path means, so a path needs a permit if
 * any reading of it does. A route that needs no permit matches only a path that has one reading.
 *
 * @param prefixes in the form of {@link #loosely}; with none, every path is in scope
 */
record ProtectedPaths(List<String> prefixes, List<OpenRoute> open) {
  private static final Pattern PARAMETERS = Pattern.compile(";[^/]*");
  private static final Pattern SEPARATORS = Pattern.compile("[/\\\\\\s\\p{Cc}]+");
  private static final Pattern CLIMBS = Pattern.compile("/\\.+(?![\\w-])");
  private static final int MOST_DECODINGS = 3;

  static String prefix(String path) {
    String plain = path.replaceFirst("/\\*\\*$|/$", "");
    if (!path.startsWith("/") || !plain.matches("(/[\\w~@:.-]+)*")) {
      throw new IllegalArgumentException(
          "a protected path is a plain prefix, such as /v1 or /v1/**, not " + quote(path));
    }
    return loosely(plain);
  }

  boolean needsPermit(HttpServletRequest request, String path) {
    return contains(path) && open.stream().noneMatch(route -> route.admits(request, path));
  }

  void requireProtected(String route) {
    String[] parts = route.split(" ", 2);
    if (!contains(parts[1])) {
      throw new IllegalStateException("the trust's route " + route + " is under no protected path");
    }
    for (OpenRoute candidate : open) {
      if (candidate.overlaps(parts[0], parts[1])) {
        throw new IllegalStateException(
            "the open route "
                + candidate.text()
                + " would let "
                + route
                + " through with no permit");
      }
    }
  }

  private boolean contains(String path) {
    return prefixes.isEmpty() || !path.startsWith("/") || mayBeRead(path, MOST_DECODINGS);
  }

  private boolean mayBeRead(String path, int decodingsLeft) {
    String bare = PARAMETERS.matcher(path).replaceAll("");
    for (String reading : bare.equals(path) ? List.of(path) : List.of(path, bare)) {
      String loose = loosely(reading);
      if (CLIMBS.matcher(loose).find()
          || prefixes.stream().anyMatch(prefix -> isUnder(loose, prefix))) {
        return true;
      }
      try {
        if (reading.contains("%")
            && (decodingsLeft == 0
                || mayBeRead(PercentDecoding.segment(reading), decodingsLeft - 1))) {
          return true;
        }
      } catch (FormatException undecodable) {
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
