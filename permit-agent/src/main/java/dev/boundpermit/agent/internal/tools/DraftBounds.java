package dev.boundpermit.agent.internal.tools;

import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.YamlText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a policy's bounds from a tool's JSON Schema. A bound is written only where the schema is
 * at least as strict, so that no valid call is refused.
 */
final class DraftBounds {
  /** A policy cannot name these parameters. */
  private static final Pattern UNNAMEABLE =
      Pattern.compile("|-|.*[*\\p{Cc}\\p{Cs}].*|.{151,}", Pattern.DOTALL);

  private static final Pattern PLAIN = Pattern.compile("[\\w-]+");

  /** A policy's min is 0 unless it is given. */
  private static final String NO_MIN = "-1.0e+99";

  private static final int MOST_DIGITS = 30;

  private final List<String> required = new ArrayList<>();
  private final List<String> optional = new ArrayList<>();
  private final StringJoiner numeric =
      new StringJoiner(", ", "      numeric: {", "}\n").setEmptyValue("");
  private final StringJoiner choices =
      new StringJoiner(", ", "      enum: {", "}\n").setEmptyValue("");

  private DraftBounds() {}

  /**
   * @param added the parameters that every call has besides the tool's arguments
   */
  static String write(Map<String, @Nullable Object> given, List<String> added) {
    // Older drafts ignore whatever stands beside a reference.
    Map<String, @Nullable Object> schema = given.containsKey("$ref") ? object(null) : given;
    DraftBounds bounds = new DraftBounds();
    bounds.required.addAll(added);
    Map<String, @Nullable Object> properties = object(schema.get("properties"));
    List<?> required = schema.get("required") instanceof List<?> names ? names : List.of();
    boolean isStrict =
        Boolean.FALSE.equals(schema.get("additionalProperties"))
            && !schema.containsKey("patternProperties");
    for (String name : properties.keySet()) {
      if (UNNAMEABLE.matcher(name).matches()) {
        isStrict = false;
      } else {
        bounds.add(name, object(properties.get(name)), required.contains(name));
      }
    }
    String settings =
        list("required", bounds.required)
            + list("optional", bounds.optional)
            + bounds.numeric
            + bounds.choices;
    return "    bounds:\n" + settings + "      strict_params: " + isStrict + '\n';
  }

  private void add(String property, Map<String, @Nullable Object> schema, boolean isRequired) {
    String name =
        PLAIN.matcher(property).matches()
            ? property
            : '/' + property.replace("~", "~0").replace("/", "~1");
    List<?> types = types(schema);
    List<String> allowed = strings(schema);
    // A policy's bounds deny a null, and its enum demands the value.
    boolean mayBeNull =
        schema.containsKey("$ref")
            || Boolean.TRUE.equals(schema.get("nullable"))
            || (allowed.isEmpty() && (types.isEmpty() || types.stream().anyMatch("null"::equals)));
    (isRequired && !mayBeNull ? required : optional).add(name);
    if (mayBeNull) {
      return;
    }
    if (!allowed.isEmpty() && isRequired) {
      choices.add(YamlText.string(name) + ": " + YamlText.list(allowed));
    } else if (!types.isEmpty()
        && types.stream().allMatch(type -> "number".equals(type) || "integer".equals(type))) {
      Optional<String> min = end(schema, "minimum", "exclusiveMinimum");
      Optional<String> max = end(schema, "maximum", "exclusiveMaximum");
      if (min.isPresent() || max.isPresent()) {
        numeric.add(
            "%s: {min: %s%s}"
                .formatted(
                    YamlText.string(name),
                    min.orElse(NO_MIN),
                    max.map(", max: "::concat).orElse("")));
      }
    }
  }

  private static Map<String, @Nullable Object> object(@Nullable Object value) {
    Map<String, @Nullable Object> members = StrictJson.asObject(value);
    return members == null ? Collections.emptyMap() : members;
  }

  private static List<?> types(Map<String, @Nullable Object> schema) {
    Object type = schema.get("type");
    return type instanceof List<?> several ? several : type == null ? List.of() : List.of(type);
  }

  /** Returns the values of an enum that has only strings. */
  private static List<String> strings(Map<String, @Nullable Object> schema) {
    Object listed = schema.get("const") instanceof String only ? List.of(only) : schema.get("enum");
    return listed instanceof List<?> values && values.stream().allMatch(String.class::isInstance)
        ? values.stream().map(String::valueOf).distinct().toList()
        : List.of();
  }

  /** A policy's ends are inclusive, so an exclusive one lets the end itself through. */
  private static Optional<String> end(Map<String, @Nullable Object> schema, String... keywords) {
    return Stream.of(keywords)
        .filter(keyword -> schema.get(keyword) instanceof Number)
        .map(keyword -> new BigDecimal(String.valueOf(schema.get(keyword))).toPlainString())
        .filter(digits -> digits.length() <= MOST_DIGITS)
        .findFirst();
  }

  private static String list(String setting, List<String> names) {
    return names.isEmpty() ? "" : "      " + setting + ": " + YamlText.list(names) + '\n';
  }
}
