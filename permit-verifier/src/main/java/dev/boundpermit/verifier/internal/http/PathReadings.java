package dev.boundpermit.verifier.internal.http;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.action.LooseSegments;
import java.text.Normalizer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * The paths that servers and routers may take a raw path for. Each of them rewrites a path in its
 * own way before it routes, and a request may pass several, so the rewrites are tried in every
 * order.
 */
final class PathReadings {
  private static final int MOST_READINGS = 32;
  private static final Pattern PLAIN = Pattern.compile("[\\w/.~@:,=+-]*");
  private static final Pattern HOST = Pattern.compile("//++[^/]*+/?");

  /**
   * A segment of dots, a control character, or an escape of the form {@code %u002e}. Servers drop
   * or resolve these in too many ways to list.
   */
  private static final Pattern UNPREDICTABLE =
      Pattern.compile("[/\\\\] *+\\.++(?![\\w-])|\\p{Cc}|%[uU]\\p{XDigit}{4}");

  private static final List<UnaryOperator<String>> REWRITES =
      List.of(
          LooseSegments::decodeValidEscapes,
          path -> Normalizer.normalize(path, Normalizer.Form.NFKC),
          path -> path.replace('\\', '/'),
          replacing("//+", "/"),
          // A URL parser takes the first segment of //a/b for a host. What stands before it may be
          // a prefix that a proxy or a router has stripped by then.
          path -> HOST.matcher(path).replaceFirst("/"),
          // Parameters end with their segment in a servlet container, and begin the query
          // elsewhere.
          replacing(";[^/]*", ""),
          replacing("(?s);.*", ""),
          // A proxy that decodes a path and parses it again cuts it here.
          replacing("(?s)[?#].*", ""));

  private PathReadings() {}

  /** Returns every reading, the raw path among them, or nothing if the path could lead anywhere. */
  static Optional<Set<String>> of(String raw) {
    if (!raw.startsWith("/") || UNPREDICTABLE.matcher(raw).find()) {
      return Optional.empty();
    } else if (PLAIN.matcher(raw).matches() && !raw.contains("//")) {
      return Optional.of(Set.of(raw));
    }
    Set<String> readings = new HashSet<>(Set.of(raw));
    Deque<String> unrewritten = new ArrayDeque<>(readings);
    try {
      while (!unrewritten.isEmpty()) {
        String path = unrewritten.remove();
        if (readings.size() > MOST_READINGS || UNPREDICTABLE.matcher(path).find()) {
          return Optional.empty();
        }
        for (UnaryOperator<String> rewrite : REWRITES) {
          String reading = rewrite.apply(path);
          if (readings.add(reading)) {
            unrewritten.add(reading);
          }
        }
      }
    } catch (FormatException notUtf8) {
      return Optional.empty();
    }
    return Optional.of(readings);
  }

  private static UnaryOperator<String> replacing(String regex, String replacement) {
    Pattern pattern = Pattern.compile(regex);
    return path -> pattern.matcher(path).replaceAll(replacement);
  }
}
