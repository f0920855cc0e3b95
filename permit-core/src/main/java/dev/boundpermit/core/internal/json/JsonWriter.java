package dev.boundpermit.core.internal.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes JSON in the order given, in printable ASCII, so that it is safe on any terminal. */
public final class JsonWriter {
  private static final JsonFactory FACTORY = new JsonFactory();

  private JsonWriter() {}

  public static String compact(@Nullable Object value) {
    StringBuilder out = new StringBuilder(256);
    append(value, out);
    return out.toString();
  }

  public static String pretty(@Nullable Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(text)) {
      out.setHighestNonEscapedChar(0x7F);
      DefaultIndenter lines = new DefaultIndenter("  ", "\n");
      out.setPrettyPrinter(
          new DefaultPrettyPrinter(
                  Separators.createDefaultInstance()
                      .withObjectFieldValueSpacing(Separators.Spacing.AFTER))
              .withObjectIndenter(lines)
              .withArrayIndenter(lines));
      write(value, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // Jackson cannot be told to escape DEL, which can only stand inside a string.
    return text.toString().replace("\u007F", "\\u007F");
  }

  /** Shows an untrusted value in a message: one line, of bounded length. */
  public static String brief(@Nullable Object value) {
    return Text.shorten(compact(value));
  }

  /** Respells a JSON text with an escape, in lower case, for each character from U+007F up. */
  public static String ascii(String json) {
    StringBuilder out = null;
    for (int i = 0; i < json.length(); i++) {
      char c = json.charAt(i);
      if (c >= 0x7F) {
        out = out == null ? new StringBuilder().append(json, 0, i) : out;
        out.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else if (out != null) {
        out.append(c);
      }
    }
    return out == null ? json : out.toString();
  }

  /**
   * Each request writes several small texts, and setting Jackson up for one costs more than this.
   */
  private static void append(@Nullable Object value, StringBuilder out) {
    if (value instanceof String text) {
      append(text, out);
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      out.append(
          value instanceof Double real && !Double.isFinite(real) ? "\"" + real + '"' : value);
    } else if (value instanceof Map<?, ?> members) {
      int first = out.append('{').length();
      members.forEach(
          (name, member) -> {
            append((String) name, out.append(out.length() == first ? "" : ","));
            append(member, out.append(':'));
          });
      out.append('}');
    } else if (value instanceof List<?> elements) {
      int first = out.append('[').length();
      elements.forEach(element -> append(element, out.append(out.length() == first ? "" : ",")));
      out.append(']');
    } else {
      throw new IllegalArgumentException("not a JSON value: " + value.getClass().getName());
    }
  }

  private static void append(String text, StringBuilder out) {
    out.append('"');
    int written = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        int known = "\"\\\b\f\n\r\t".indexOf(c);
        out.append(text, written, i)
            .append('\\')
            .append(
                known < 0
                    ? 'u' + HexFormat.of().withUpperCase().toHexDigits(c)
                    : "\"\\bfnrt".substring(known, known + 1));
        written = i + 1;
      }
    }
    out.append(written == 0 ? text : text.substring(written)).append('"');
  }

  private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
    if (value instanceof Map<?, ?> members) {
      out.writeStartObject();
      for (Map.Entry<?, ?> member : members.entrySet()) {
        out.writeFieldName((String) member.getKey());
        write(member.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof List<?> elements) {
      out.writeStartArray();
      for (Object element : elements) {
        write(element, out);
      }
      out.writeEndArray();
    } else {
      out.writeObject(value);
    }
  }
}
