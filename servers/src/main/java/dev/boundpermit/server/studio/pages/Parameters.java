package dev.boundpermit.server.studio.pages;

import dev.boundpermit.core.internal.json.JsonWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Shows an action's parameters whole, in a form in which no two different actions look alike. */
final class Parameters {
  /**
   * @param name the way to the value, through objects and lists
   * @param isUnusual whether the name or the value has a character outside ASCII, which may only
   *     look like the expected one
   */
  record Line(String name, String value, boolean isUnusual) {}

  private static final int MOST_LINES = 300;

  private Parameters() {}

  static List<Line> of(Map<String, @Nullable Object> params) {
    List<Line> lines = new ArrayList<>();
    params.forEach((name, value) -> add(word(name), value, lines));
    return lines.size() <= MOST_LINES
        ? lines
        : List.of(line("All, as JSON", JsonWriter.compact(params)));
  }

  private static void add(String name, @Nullable Object value, List<Line> lines) {
    if (lines.size() > MOST_LINES) {
      return;
    } else if (value instanceof Map<?, ?> members && !members.isEmpty()) {
      members.forEach(
          (inner, member) -> add(name + " \u203a " + word(String.valueOf(inner)), member, lines));
    } else if (value instanceof List<?> elements && !elements.isEmpty()) {
      for (int i = 0; i < elements.size(); i++) {
        add(name + " \u203a " + (i + 1), elements.get(i), lines);
      }
    } else {
      lines.add(line(name, value instanceof String text ? text(text) : JsonWriter.compact(value)));
    }
  }

  private static Line line(String name, String value) {
    return new Line(
        name, value, (name.replace(" \u203a ", "") + value).chars().anyMatch(c -> c > '~'));
  }

  private static String word(String name) {
    return name.matches("[A-Za-z_][\\w.-]*") ? name : quoted(name);
  }

  /** Quotes show blank space at either end, and tell a string from the value that it spells. */
  private static String text(String text) {
    boolean isPlain =
        !text.isEmpty()
            && text.equals(text.strip())
            && !text.matches("(?s)true|false|null|[\\[{\"].*|.*\\\\.*");
    return isPlain ? text : quoted(text);
  }

  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
