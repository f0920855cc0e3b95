package dev.boundpermit.core.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads one JSON object, or one value, and nothing else: no duplicate name at any depth, no text
 * after it, and no encoding but UTF-8.
 *
 * <p>Values are unmodifiable {@code Map}s and {@code List}s, {@code String}, {@code Boolean},
 * {@code BigInteger}, {@code BigDecimal} and {@code null}.
 */
public final class StrictJson {
  private StrictJson() {}

  public static Map<String, @Nullable Object> object(byte[] utf8, JsonLimits limits) {
    return requireNonNull(asObject(JsonScanner.scan(utf8, limits, true).built(JsonIndex.ROOT)));
  }

  public static Map<String, @Nullable Object> object(String text, JsonLimits limits) {
    // Encoding would silently turn it into a question mark.
    for (int i = 0; i < text.length(); i++) {
      if (Text.isLoneSurrogate(text, i)) {
        throw new FormatException("the JSON has a lone surrogate, at character " + (i + 1));
      }
    }
    return object(text.getBytes(UTF_8), limits);
  }

  /** Reads one JSON value of any kind, as strictly as an object. */
  public static @Nullable Object value(byte[] utf8, JsonLimits limits) {
    return JsonScanner.scan(utf8, limits, false).built(JsonIndex.ROOT);
  }

  /**
   * Checks all of an object now, and builds each of its values when that is first asked for. The
   * result keeps the bytes, so they must never change afterwards.
   */
  public static Map<String, @Nullable Object> lazyObject(byte[] utf8, JsonLimits limits) {
    return requireNonNull(asObject(JsonScanner.scan(utf8, limits, true).lazy(JsonIndex.ROOT)));
  }

  /** Does what {@link #lazyObject} does, for a value of any kind. */
  public static @Nullable Object lazyValue(byte[] utf8, JsonLimits limits) {
    return JsonScanner.scan(utf8, limits, false).lazy(JsonIndex.ROOT);
  }

  /** Returns a value of this reader's as an object, or null if it is something else. */
  @SuppressWarnings("unchecked") // Every map in a JSON value has string keys.
  public static @Nullable Map<String, @Nullable Object> asObject(@Nullable Object value) {
    return value instanceof Map ? (Map<String, @Nullable Object>) value : null;
  }
}
