package dev.boundpermit.testvectors;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** JSON trees that can be edited, and written with faults that a real writer would not make. */
final class Json {
  /** As a value to {@link #set}: take the member out. */
  static final Object ABSENT = new Object();

  /** Text that is written as it is. */
  record Raw(String text) {}

  private Json() {}

  static Raw raw(String text) {
    return new Raw(text);
  }

  static Map<String, Object> object(Object... namesAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      object.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return object;
  }

  static List<Object> array(Object... elements) {
    return new ArrayList<>(Arrays.asList(elements));
  }

  /** Sets the value at a path of names and indexes, with a space between them. */
  @SuppressWarnings("unchecked")
  static void set(Object tree, String path, Object value) {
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

  static String write(Object value) {
    if (value instanceof Map<?, ?> members) {
      return members.entrySet().stream()
          .map(member -> write(member.getKey()) + ":" + write(member.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    } else if (value instanceof List<?> elements) {
      return elements.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
    } else if (value instanceof String text) {
      return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
    return value instanceof Raw raw ? raw.text() : String.valueOf(value);
  }
}
