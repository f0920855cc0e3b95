package dev.boundpermit.decider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.issuer.Grant;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes a caller's values in, so that whatever is accepted can be recorded and read again. */
final class Inputs {
  private static final int LONGEST_NAME = 500;

  private Inputs() {}

  static String name(String what, String name) {
    if (name.isBlank() || name.length() > LONGEST_NAME) {
      throw new FormatException(what + " must have 1 to " + LONGEST_NAME + " characters");
    }
    return text(what, name);
  }

  static String text(String what, String text) {
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw new FormatException(what + " has a lone surrogate");
    }
    return text;
  }

  /** Returns JSON text in ASCII, with every number exact. */
  static String json(String what, Map<String, ? extends @Nullable Object> members) {
    try {
      String json = JsonWriter.compact(JsonValues.frozen(members));
      var unusedLimitCheck = object(json);
      return json;
    } catch (FormatException e) {
      throw e.at(what);
    }
  }

  static Map<String, @Nullable Object> object(String json) {
    return StrictJson.object(json.getBytes(UTF_8), JsonLimits.DEFAULT);
  }

  static String thumbprint(String thumbprint) {
    // It checks the form.
    Grant.builder().presenterThumbprint(thumbprint);
    return thumbprint;
  }

  static String code(Enum<?> constant) {
    return Text.lowerAscii(constant.name());
  }

  static <E extends Enum<E>> E constant(Class<E> type, String code) {
    return Enum.valueOf(type, code.toUpperCase(Locale.ROOT));
  }
}
