package dev.boundpermit.core.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads one JSON object, or one value, and nothing else: no duplicate name at any depth, no text
 * after it.
 *
 * <p>Values are unmodifiable {@code Map}s and {@code List}s, {@code String}, {@code Boolean},
 * {@code BigInteger}, {@code BigDecimal} and {@code null}.
 */
public final class StrictJson {
  // Names come from unauthenticated callers, so they stay out of Jackson's shared symbol table, all
  // of which is
  // copied for each new one. The constraints lie just past the highest of our own, which are
  // checked below with clearer words.
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          // The default keeps buffers for each thread, and there may be millions of virtual ones.
          .recyclerPool(JsonRecyclerPools.sharedConcurrentDequePool())
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(JsonLimits.HIGHEST.depth() + 1)
                  .maxNumberLength(2 * JsonLimits.HIGHEST.numberSize())
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final Pattern ADVICE =
      Pattern.compile(
          " \\((start marker|for \\w+ starting) at|[:(] ?[eE]nable `| \\(not recognized as one since");
  private static final int LONG_DIGITS = 18;

  private final JsonParser parser;
  private final JsonLimits limits;

  private StrictJson(JsonParser parser, JsonLimits limits) {
    this.parser = parser;
    this.limits = limits;
  }

  /** Reads UTF-8 alone. Given bytes, Jackson would also take UTF-16 and overlong forms. */
  public static Map<String, @Nullable Object> object(byte[] utf8, JsonLimits limits) {
    refuseWhatJacksonMisreads(utf8);
    return object(new Utf8Reader(utf8), limits);
  }

  public static Map<String, @Nullable Object> object(String text, JsonLimits limits) {
    refuseWhatJacksonMisreads(text.getBytes(UTF_8));
    return object(new StringReader(text), limits);
  }

  /** Reads one JSON value of any kind, as strictly as an object. */
  public static @Nullable Object value(byte[] utf8, JsonLimits limits) {
    refuseWhatJacksonMisreads(utf8);
    return read(new Utf8Reader(utf8), limits, false);
  }

  /** Throws unless a text is one JSON value, of any kind. */
  public static void requireSyntax(String text) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      if (parser.nextToken() == null || parser.skipChildren().nextToken() != null) {
        throw new FormatException("expected one JSON value");
      }
    } catch (JsonProcessingException e) {
      throw new FormatException(complaint(e), e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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

  private static Map<String, @Nullable Object> object(Reader text, JsonLimits limits) {
    return requireNonNull(asObject(read(text, limits, true)));
  }

  private static @Nullable Object read(Reader text, JsonLimits limits, boolean mustBeObject) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      try {
        return new StrictJson(parser, limits).document(mustBeObject);
      } catch (FormatException e) {
        throw e.at(place(parser.currentTokenLocation()));
      } catch (JsonProcessingException e) {
        throw new FormatException(complaint(e)).at(place(parser.currentLocation()));
      }
    } catch (CharacterCodingException e) {
      throw new FormatException("the text is not valid UTF-8", e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a value of this reader's as an object, or null if it is something else. */
  @SuppressWarnings("unchecked") // Every map in a JSON value has string keys.
  public static @Nullable Map<String, @Nullable Object> asObject(@Nullable Object value) {
    return value instanceof Map ? (Map<String, @Nullable Object>) value : null;
  }

  /**
   * Returns Jackson's error message without its advice to programmers, and without the word that it
   * could not parse, which in a damaged key file is the secret.
   */
  public static String complaint(JsonProcessingException e) {
    String message = Objects.toString(e.getOriginalMessage(), "");
    if (message.startsWith("Unrecognized token ")) {
      message = "a word that is not in quotes";
    }
    return "not valid JSON: " + Text.printable(Text.shorten(ADVICE.split(message, 2)[0]));
  }

  public static String place(JsonLocation location) {
    return "line " + location.getLineNr() + ", column " + location.getColumnNr();
  }

  private @Nullable Object document(boolean mustBeObject) throws IOException {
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

  private @Nullable Object value(int depth) throws IOException {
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

  private Map<String, @Nullable Object> members(int depth) throws IOException {
    JsonObject.Builder members = new JsonObject.Builder();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = members.unused(parser.currentName());
      parser.nextToken();
      members.add(name, value(depth + 1));
    }
    return members.build();
  }

  private List<@Nullable Object> elements(int depth) throws IOException {
    List<@Nullable Object> elements = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      elements.add(value(depth + 1));
    }
    return Collections.unmodifiableList(elements);
  }
}
