package dev.boundpermit.server.mcp;

import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.server.mcp.upstream.ToolList;
import dev.boundpermit.server.mcp.wire.Json;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a server's tool differs from its pin. The operator is shown the new text. A model is told
 * only the places, in the pin's own words, because even a new member's name could be an
 * instruction.
 */
final class ToolDifference {
  private static final int MOST_SHOWN = 10;
  private static final int LONGEST_VALUE = 2000;

  private final Set<String> forModel = new LinkedHashSet<>();
  private final Set<String> forOperator = new LinkedHashSet<>();

  /** Compares a pin with each tool that the server lists under its name. */
  ToolDifference(String pin, List<Map<String, @Nullable Object>> listed) {
    if (listed.size() != 1) {
      String fault =
          listed.isEmpty()
              ? "the server does not list it"
              : "the server lists " + listed.size() + " tools of this name";
      forModel.add(fault);
      forOperator.add(fault);
    }
    Map<String, @Nullable Object> pinned = StrictJson.object(pin, JsonLimits.HIGHEST);
    listed.forEach(tool -> compare("", pinned, ToolList.pinned(tool)));
  }

  String forModel() {
    return join(forModel);
  }

  String forOperator() {
    return join(forOperator);
  }

  private void compare(
      String pointer, Map<String, @Nullable Object> pinned, Map<String, @Nullable Object> now) {
    pinned.forEach(
        (name, was) -> {
          String at = below(pointer, name);
          Object is = now.get(name);
          if (!now.containsKey(name)) {
            forModel.add(at + " is gone");
            forOperator.add(at + " is gone, and was " + shown(was));
          } else if (was instanceof Map && is instanceof Map) {
            compare(at, Json.object(was), Json.object(is));
          } else if (!isSame(was, is)) {
            forModel.add(at + " has changed");
            forOperator.add(at + " was " + shown(was) + ", and is now " + shown(is));
          }
        });
    now.forEach(
        (name, is) -> {
          if (!pinned.containsKey(name)) {
            forModel.add((pointer.isEmpty() ? "the definition" : pointer) + " has a new member");
            forOperator.add(below(pointer, name) + " is new, and is " + shown(is));
          }
        });
  }

  private static boolean isSame(@Nullable Object one, @Nullable Object other) {
    try {
      return CanonicalJson.write(one).equals(CanonicalJson.write(other));
    } catch (FormatException cannotBePinned) {
      return false;
    }
  }

  private static String below(String pointer, String name) {
    return pointer + '/' + Text.printable(Text.shorten(name.replace("~", "~0").replace("/", "~1")));
  }

  private static String shown(@Nullable Object value) {
    String json = JsonWriter.compact(value);
    return json.length() > LONGEST_VALUE ? json.substring(0, LONGEST_VALUE) + "..." : json;
  }

  private static String join(Set<String> all) {
    return all.stream().limit(MOST_SHOWN).collect(Collectors.joining("; "))
        + (all.size() > MOST_SHOWN ? "; and " + (all.size() - MOST_SHOWN) + " more" : "");
  }
}
