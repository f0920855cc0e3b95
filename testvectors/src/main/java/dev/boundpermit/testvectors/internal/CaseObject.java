package dev.boundpermit.testvectors.internal;

import static dev.boundpermit.core.internal.text.Text.printable;

import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON object in a case, whose error messages name the member that is wrong. */
record CaseObject(String path, Map<String, @Nullable Object> values) {
  static CaseObject of(String path, @Nullable Object value) {
    Map<String, @Nullable Object> values = StrictJson.asObject(value);
    if (values == null) {
      throw new FormatException("expected an object").at(path);
    }
    return new CaseObject(path, values);
  }

  boolean has(String name) {
    return values.containsKey(name);
  }

  CaseObject object(String name) {
    return of(placeOf(name), values.get(name));
  }

  String string(String name) {
    if (values.get(name) instanceof String text) {
      return text;
    }
    throw fault(name, "expected a string");
  }

  /** Returns one of these words, or the empty text if the member is absent. */
  String choice(String name, String... words) {
    if (!has(name)) {
      return "";
    }
    if (!List.of(words).contains(string(name))) {
      throw fault(name, "expected " + String.join(" or ", words));
    }
    return string(name);
  }

  long integer(String name) {
    if (values.get(name) instanceof BigInteger number && number.bitLength() < 48) {
      return number.longValue();
    }
    throw fault(name, "expected an integer of at most 14 digits");
  }

  List<?> list(String name) {
    if (values.get(name) instanceof List<?> elements) {
      return elements;
    }
    throw fault(name, "expected an array");
  }

  FormatException fault(String name, String cause) {
    return new FormatException(cause).at(placeOf(name));
  }

  private String placeOf(String name) {
    return (path.isEmpty() ? "" : path + '.') + printable(Text.shorten(name));
  }
}
