package dev.boundpermit.core.internal.json;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.PrivateKeyText;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.YamlSlips;
import dev.boundpermit.core.key.VerificationKey;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One value of a file of settings, which knows its place so that every error message can name it.
 */
public final class Setting {
  private final String path;
  private final int line;
  private final @Nullable Object scalar;
  private final @Nullable Map<String, Setting> members;
  private final @Nullable List<Setting> elements;

  public Setting(
      String path,
      int line,
      @Nullable Object scalar,
      @Nullable Map<String, Setting> members,
      @Nullable List<Setting> elements) {
    this.path = path;
    this.line = line;
    this.scalar = scalar;
    this.members = members;
    this.elements = elements;
  }

  public static FormatException fault(String path, int line, String cause) {
    if (PrivateKeyText.isIn(path) || PrivateKeyText.isIn(cause)) {
      return new FormatException(PrivateKeyText.REFUSAL).at("line " + line);
    }
    return new FormatException(cause).at("line " + line + (path.isEmpty() ? "" : ", " + path));
  }

  public FormatException fault(String cause) {
    return fault(path, line, cause);
  }

  /** Puts this place on a builder's error message. */
  public <T> T blame(Supplier<T> use) {
    try {
      return use.get();
    } catch (FormatException e) {
      throw fault(Objects.toString(e.getMessage()));
    }
  }

  /** Reads this value, and hands it to a builder whose error message gets this place. */
  public <T> void into(Function<Setting, T> read, Consumer<T> use) {
    T value = read.apply(this);
    try {
      use.accept(value);
    } catch (FormatException e) {
      throw fault(Objects.toString(e.getMessage()));
    }
  }

  /** Like {@link #into}, for a member that may be absent. */
  public <T> void optional(String name, Function<Setting, T> read, Consumer<T> use) {
    member(name).ifPresent(setting -> setting.into(read, use));
  }

  public void allowOnly(String... names) {
    List<FormatException> faults = unknown(names);
    if (!faults.isEmpty()) {
      throw faults.get(0);
    }
  }

  /** Returns a complaint about each member that has none of these names. */
  public List<FormatException> unknown(String... names) {
    List<String> known = List.of(names);
    List<FormatException> faults = new ArrayList<>();
    members()
        .forEach(
            (name, setting) -> {
              if (!known.contains(name)) {
                faults.add(
                    setting.fault(
                        "unknown setting "
                            + quote(name)
                            + "; "
                            + YamlSlips.inName(name)
                                .orElse("here there may be " + String.join(", ", known))));
              }
            });
    return faults;
  }

  /** Returns a string, a number or a boolean; null for anything else. */
  public @Nullable Object scalar() {
    return scalar;
  }

  public Optional<Setting> member(String name) {
    return Optional.ofNullable(members().get(name));
  }

  public Setting required(String name) {
    return member(name).orElseThrow(() -> fault("the setting " + name + " is missing"));
  }

  public Map<String, Setting> members() {
    if (members == null) {
      throw expected("an object of names and values");
    }
    return members;
  }

  public List<Setting> elements() {
    if (elements == null) {
      throw expected("a list, which may be empty ([])");
    }
    return elements;
  }

  /** Returns its elements, or its members but for one. A scalar has none. */
  public List<Setting> children(String except) {
    return members == null
        ? Objects.requireNonNullElse(elements, List.of())
        : members.keySet().stream()
            .filter(name -> !name.equals(except))
            .map(this::required)
            .toList();
  }

  public int line() {
    return line;
  }

  public boolean isList() {
    return elements != null;
  }

  public boolean isEmptyList() {
    return elements != null && elements.isEmpty();
  }

  public String string() {
    if (scalar instanceof String text) {
      return text;
    }
    throw expected("a string, in quotes if it looks like something else");
  }

  /** Reads a string, or a whole number as one. */
  public String word() {
    return scalar instanceof BigInteger number ? number.toString() : string();
  }

  public String[] strings() {
    return elements().stream().map(Setting::string).toArray(String[]::new);
  }

  public boolean flag() {
    if (scalar instanceof Boolean flag) {
      return flag;
    }
    throw expected("true or false");
  }

  public Duration seconds() {
    if (scalar instanceof BigInteger seconds && seconds.bitLength() < Long.SIZE) {
      return Duration.ofSeconds(seconds.longValue());
    }
    throw expected("a whole number of seconds");
  }

  public BigDecimal amount() {
    return JsonNumbers.amount(scalar, JsonLimits.DEFAULT.numberSize())
        .orElseThrow(() -> expected("an amount such as \"1000.00\""));
  }

  public Instant instant() {
    try {
      return OffsetDateTime.parse(string()).toInstant();
    } catch (DateTimeParseException e) {
      throw expected("a time with its zone, such as 2030-01-01T00:00:00Z");
    }
  }

  public URI uri() {
    try {
      return new URI(string());
    } catch (URISyntaxException e) {
      throw expected("a URL");
    }
  }

  /** Reads a constant, spelled in lower case with hyphens. */
  public <E extends Enum<E>> E choice(Class<E> type) {
    Map<String, E> choices = new LinkedHashMap<>();
    EnumSet.allOf(type)
        .forEach(choice -> choices.put(Text.lowerAscii(choice.name()).replace('_', '-'), choice));
    E chosen = choices.get(string());
    if (chosen == null) {
      throw expected(String.join(" or ", choices.keySet()));
    }
    return chosen;
  }

  /** Reads a JWK, or a string that holds PEM. */
  public VerificationKey key() {
    return blame(
        () ->
            VerificationKey.parse(scalar instanceof String pem ? pem : JsonWriter.compact(json())));
  }

  /** Returns it as maps, lists and scalars. */
  public @Nullable Object json() {
    if (members != null) {
      Map<String, @Nullable Object> object = new LinkedHashMap<>();
      members.forEach((name, setting) -> object.put(name, setting.json()));
      return object;
    }
    return elements == null ? scalar : elements.stream().map(Setting::json).toList();
  }

  // The value is not shown: a key pasted into the wrong place would end up in a log.
  public FormatException expected(String what) {
    Optional<String> slip =
        scalar instanceof String text ? YamlSlips.inValue(text) : Optional.empty();
    return fault("expected " + what + slip.map(cause -> "; " + cause).orElse(""));
  }
}
