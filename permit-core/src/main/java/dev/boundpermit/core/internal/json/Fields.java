package dev.boundpermit.core.internal.json;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import java.math.BigInteger;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the members of an object, with an error message that names the one that is wrong. */
public record Fields(Map<String, @Nullable Object> members) {
  public boolean has(String name) {
    return members.get(name) != null;
  }

  public String string(String name) {
    return as(String.class, name, "a string");
  }

  public Optional<String> optionalString(String name) {
    return has(name) ? Optional.of(string(name)) : Optional.empty();
  }

  public String oneOf(String name, List<String> choices) {
    if (members.get(name) instanceof String value && choices.contains(value)) {
      return value;
    }
    throw wrong(name, String.join(" or ", choices));
  }

  public boolean flag(String name) {
    return as(Boolean.class, name, "true or false");
  }

  /** Reads a whole number, from zero. */
  public long count(String name) {
    if (members.get(name) instanceof BigInteger value
        && value.signum() >= 0
        && value.bitLength() < Long.SIZE) {
      return value.longValue();
    }
    throw wrong(name, "a whole number");
  }

  public Instant instant(String name) {
    try {
      return Instant.parse(string(name));
    } catch (DateTimeParseException e) {
      throw wrong(name, "a time such as 2030-01-01T00:00:00Z");
    }
  }

  public Fields object(String name) {
    Map<String, @Nullable Object> object = StrictJson.asObject(members.get(name));
    if (object == null) {
      throw wrong(name, "an object");
    }
    return new Fields(object);
  }

  public List<String> strings(String name) {
    if (members.get(name) instanceof List<?> elements
        && elements.stream().allMatch(String.class::isInstance)) {
      return elements.stream().map(String.class::cast).toList();
    }
    throw wrong(name, "a list of strings");
  }

  public FormatException wrong(String name, String expected) {
    return new FormatException(
        members.containsKey(name)
            ? quote(name) + " must be " + expected
            : "there is no " + quote(name));
  }

  private <T> T as(Class<T> type, String name, String expected) {
    Object value = members.get(name);
    if (value == null || !type.isInstance(value)) {
      throw wrong(name, expected);
    }
    return type.cast(value);
  }
}
