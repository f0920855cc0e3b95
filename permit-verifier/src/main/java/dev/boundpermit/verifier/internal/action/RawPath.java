package dev.boundpermit.verifier.internal.action;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.List;

/** Splits a raw path, refusing any that a server or router could read as another path. */
public final class RawPath {
  private RawPath() {}

  /**
   * Returns the segments, still encoded. The root has none, and a last slash makes an empty one.
   */
  public static List<String> segments(String path) {
    if (path.equals("/")) {
      return List.of();
    }
    if (!path.startsWith("/")) {
      throw new FormatException("the path " + quote(path) + " does not start with /");
    }
    List<String> segments = List.of(path.substring(1).split("/", -1));
    for (String segment : segments.subList(0, segments.size() - (path.endsWith("/") ? 1 : 0))) {
      String decoded = PercentDecoding.segment(segment);
      if (decoded.isEmpty()) {
        throw refusal(path, "an empty segment");
      } else if (decoded.equals(".") || decoded.equals("..")) {
        throw refusal(path, "a dot segment");
      } else if (decoded.contains("/")) {
        throw refusal(path, "an encoded slash");
      } else if (decoded.contains(";")) {
        throw refusal(path, "a semicolon");
      } else if (segment.contains("\\")) {
        throw refusal(path, "a backslash, which some servers read as a slash");
      }
    }
    return segments;
  }

  private static FormatException refusal(String path, String fault) {
    return new FormatException("the path " + quote(path) + " has " + fault);
  }
}
