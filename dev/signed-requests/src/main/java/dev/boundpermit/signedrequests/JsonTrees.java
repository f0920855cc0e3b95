package dev.boundpermit.signedrequests;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** JSON trees that can be edited, and written with faults that a real writer would not make. */
public final class JsonTrees {
  /** As a value to {@link #set}: take the member out. */
  public static final Object ABSENT = new Object();

  /** Text that is written as it is. */
  public record Raw(String text) {}

  private JsonTrees() {}

  public static Raw raw(String text) {
    return new Raw(text);
  }

  public static Map<String, Object> object(@Nullable Object... namesAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      object.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return object;
  }

  public static List<Object> array(Object... elements) {
    return new ArrayList<>(Arrays.asList(elements));
  }

  /** Sets the value at a path of names and indexes, with a space between them. */
  @SuppressWarnings("unchecked")
  public static void set(@Nullable Object tree, String path, @Nullable Object value) {
    Objects.requireNonNull(tree, path);
    String[] steps = path.split(" ", 2);
    if (steps.length == 2) {
      set(
          tree instanceof List<?> list
              ? list.get(Integer.parseInt(steps[0]))
              : ((Map<?, ?>) tree).get(steps[0]),
          steps[1],
          value);
    } else if (tree instanceof List) {
      ((List<Object>) tree).add(Integer.parseInt(path), value);
    } else if (value == ABSENT) {
      ((Map<?, ?>) tree).remove(path);
    } else {
      ((Map<String, Object>) tree).put(path, value);
    }
  }

  public static String write(@Nullable Object value) {
    if (value instanceof Map<?, ?> members) {
      return members.entrySet().stream()
          .map(member -> write(member.getKey()) + ":" + write(member.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    } else if (value instanceof List<?> elements) {
      return elements.stream().map(JsonTrees::write).collect(Collectors.joining(",", "[", "]"));
    } else if (value instanceof String text) {
      return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
    return value instanceof Raw raw ? raw.text() : String.valueOf(value);
  }
}
