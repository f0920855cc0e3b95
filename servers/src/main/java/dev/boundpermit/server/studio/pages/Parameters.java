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

  /** A name is repeated on the line of each value under it. */
  private static final int LONGEST_NAME = 200;

  private Parameters() {}

  /** A parameter that would take too much room is one line of JSON, so that it buries no other. */
  static List<Line> of(Map<String, @Nullable Object> params) {
    if (params.size() > MOST_LINES) {
      return List.of(line("All, as JSON", JsonWriter.compact(params)));
    }
    List<Line> lines = new ArrayList<>();
    params.forEach(
        (name, value) -> {
          List<Line> own = new ArrayList<>();
          add(word(name), value, own);
          boolean fits = own.size() == 1 || lines.size() + own.size() <= MOST_LINES;
          lines.addAll(fits ? own : List.of(line(word(name), JsonWriter.compact(value))));
        });
    return lines;
  }

  private static void add(String name, @Nullable Object value, List<Line> lines) {
    if (lines.size() > MOST_LINES) {
      return;
    } else if (name.length() > LONGEST_NAME) {
      lines.add(line(name, JsonWriter.compact(value)));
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
