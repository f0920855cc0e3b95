package dev.boundpermit.server.mcp.wire;

import dev.boundpermit.core.internal.json.StrictJson;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads and changes the loosely shaped objects of MCP's messages. */
public final class Json {
  private Json() {}

  /** Returns the object at a path, or an empty one if anything else is there. */
  public static Map<String, @Nullable Object> object(@Nullable Object root, String... path) {
    Map<String, @Nullable Object> found = StrictJson.asObject(at(root, path));
    return found == null ? Collections.emptyMap() : found;
  }

  public static @Nullable Object at(@Nullable Object root, String... path) {
    Object value = root;
    for (String name : path) {
      value = value instanceof Map<?, ?> members ? members.get(name) : null;
    }
    return value;
  }

  /** Returns a copy in which a member has this value. */
  public static Map<String, @Nullable Object> with(
      Map<String, @Nullable Object> object, String name, @Nullable Object value) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>();
    object.forEach(copy::put);
    copy.put(name, value);
    return copy;
  }

  /** Returns a copy with only the members whose names pass a test. */
  public static Map<String, @Nullable Object> only(
      Map<String, @Nullable Object> object, Predicate<String> kept) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>();
    object.forEach(copy::put);
    copy.keySet().removeIf(kept.negate());
    return copy;
  }
}
