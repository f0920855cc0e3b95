package dev.boundpermit.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import dev.boundpermit.core.internal.json.JsonObject;
import dev.boundpermit.core.internal.json.JsonSyntax;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** A strict reader on Jackson, with which {@link StrictJson} must agree on every input. */
final class JacksonJsonReader {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(JsonLimits.HIGHEST.depth() + 1)
                  .maxNumberLength(2 * JsonLimits.HIGHEST.numberSize())
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final int LONG_DIGITS = 18;

  private final JsonParser parser;
  private final JsonLimits limits;

  private JacksonJsonReader(JsonParser parser, JsonLimits limits) {
    this.parser = parser;
    this.limits = limits;
  }

  static Object read(byte[] utf8, JsonLimits limits, boolean mustBeObject) {
    refuseWhatJacksonMisreads(utf8);
    return read(new StringReader(Text.utf8(utf8).toString()), limits, mustBeObject);
  }

  private static void refuseWhatJacksonMisreads(byte[] utf8) {
    // Jackson would name the character by its number, which says little.
    if (ByteOrderMark.starts(utf8)) {
      throw new FormatException("not valid JSON: a byte order mark");
    }
    // It looks only at the low byte of an escape's digits, so it takes U+0130 for a zero.
    for (int i = 0; i < utf8.length - 5; i++) {
      if (utf8[i] == '\\'
          && utf8[++i] == 'u'
          && (utf8[i + 1] | utf8[i + 2] | utf8[i + 3] | utf8[i + 4]) < 0) {
        throw new FormatException("not valid JSON: an escape has a digit that is not ASCII")
            .at("byte " + i);
      }
    }
  }

  private static Object read(Reader text, JsonLimits limits, boolean mustBeObject) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      try {
        return new JacksonJsonReader(parser, limits).document(mustBeObject);
      } catch (FormatException e) {
        throw e.at(JsonSyntax.place(parser.currentTokenLocation()));
      } catch (JsonProcessingException e) {
        throw new FormatException(JsonSyntax.complaint(e))
            .at(JsonSyntax.place(parser.currentLocation()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Object document(boolean mustBeObject) throws IOException {
    String kind = mustBeObject ? "JSON object" : "JSON value";
    JsonToken first = parser.nextToken();
    if (first == null || (mustBeObject && first != JsonToken.START_OBJECT)) {
      throw new FormatException("expected a " + kind);
    }
    Object value = value(1);
    if (parser.nextToken() != null) {
      throw new FormatException("there is text after the " + kind);
    }
    return value;
  }

  private Object value(int depth) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isStructStart() && depth > limits.depth()) {
      throw new FormatException("the JSON is nested deeper than " + limits.depth());
    }
    return switch (token) {
      case START_OBJECT -> members(depth);
      case START_ARRAY -> elements(depth);
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(token);
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case VALUE_NULL -> null;
      default -> throw new FormatException("expected a JSON value");
    };
  }

  private Number number(JsonToken token) throws IOException {
    boolean isShortInteger =
        token == JsonToken.VALUE_NUMBER_INT
            && parser.getTextLength() <= Math.min(LONG_DIGITS, limits.numberSize());
    return isShortInteger
        ? BigInteger.valueOf(parser.getLongValue())
        : JsonNumbers.parse(parser.getText(), limits.numberSize());
  }

  private Map<String, Object> members(int depth) throws IOException {
    JsonObject.Builder members = new JsonObject.Builder();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = members.unused(parser.currentName());
      parser.nextToken();
      members.add(name, value(depth + 1));
    }
    return members.build();
  }

  private List<Object> elements(int depth) throws IOException {
    List<Object> elements = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      elements.add(value(depth + 1));
    }
    return Collections.unmodifiableList(elements);
  }
}
