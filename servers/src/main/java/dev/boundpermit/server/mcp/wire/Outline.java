package dev.boundpermit.server.mcp.wire;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The top level of a message that could not be read, with each nested value left out. It tells
 * which request the message was or answered, so that nobody waits for that request in vain. It
 * needs little memory however long the message is.
 */
public final class Outline {
  private static final int MOST_BYTES = 4096;

  private final ByteArrayOutputStream top = new ByteArrayOutputStream();
  private long depth;
  private boolean inString;
  private boolean afterBackslash;

  public static Outline of(byte[] message) {
    Outline outline = new Outline();
    outline.add(message, 0, message.length);
    return outline;
  }

  void add(byte[] bytes, int start, int end) {
    for (int i = start; i < end && top.size() < MOST_BYTES; i++) {
      byte b = bytes[i];
      long before = depth;
      if (inString) {
        inString = afterBackslash || b != '"';
        afterBackslash = !afterBackslash && b == '\\';
      } else if (b == '"') {
        inString = true;
      } else if (b == '{' || b == '[') {
        depth++;
      } else if (b == '}' || b == ']') {
        depth--;
      }
      if (Math.min(before, depth) <= 1) {
        top.write(b);
      }
    }
  }

  /** Returns the id if the message was a request, or else null. */
  public @Nullable Object requestId() {
    return id(true);
  }

  /** Returns the id if the message was a response, or else null. */
  public @Nullable Object answeredId() {
    return id(false);
  }

  private @Nullable Object id(boolean ofARequest) {
    try {
      Map<String, @Nullable Object> members =
          StrictJson.object(top.toByteArray(), JsonLimits.DEFAULT);
      Object id = members.get("id");
      return members.containsKey("method") == ofARequest && Message.isId(id) ? id : null;
    } catch (FormatException notEvenThat) {
      return null;
    }
  }
}
