package dev.boundpermit.agent.internal.tools;

import dev.boundpermit.agent.internal.decider.ExactJson;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Refuses arguments that a framework would turn into other values than the decider saw. Its binder
 * reads "ru" as the constant RU, 0 as the first constant, 2.9 as the integer 2, and a string as the
 * object that it spells. So each value must have the type and the choices that the tool's schema
 * gives it. Ranges and patterns are left to the policy.
 */
public final class ArgumentCheck {
  /** A schema may come from an MCP server, and its references may loop or multiply. */
  private static final int MOST_STEPS = 1_000_000;

  private static final int MOST_DEPTH = 512;

  /** With one of these, a schema's {@code properties} are not all of the names that it takes. */
  static final List<String> MORE_NAMES =
      List.of("patternProperties", "allOf", "anyOf", "oneOf", "$ref", "if", "dependentSchemas");

  private final Map<String, @Nullable Object> root;
  private int steps;

  /** Whether the arguments go to a server, which checks them against the schema itself. */
  private final boolean isForServer;

  private ArgumentCheck(Map<String, @Nullable Object> root, boolean isForServer) {
    this.root = root;
    this.isForServer = isForServer;
  }

  /**
   * Says how the arguments certainly break the schema, in a type, a choice or a name. A name that
   * the schema does not mention passes unless the schema forbids it.
   */
  public static Optional<String> breach(
      Map<String, @Nullable Object> arguments, Map<String, @Nullable Object> schema) {
    try {
      return Optional.ofNullable(
          new ArgumentCheck(schema, true).fault(arguments, schema, "", true, 0));
    } catch (FormatException tooInvolved) {
      return Optional.empty();
    }
  }

  /** Throws a {@link FormatException} that names the value and the cause. */
  static void require(
      Map<String, @Nullable Object> arguments, Map<String, @Nullable Object> schema) {
    requireDoubles(arguments);
    String fault = new ArgumentCheck(schema, false).fault(arguments, schema, "", true, 0);
    if (fault != null) {
      throw new FormatException(fault);
    }
  }

  /** Both frameworks read a number with a point or an exponent as a double, whatever its target. */
  private static void requireDoubles(@Nullable Object value) {
    if (value instanceof Map<?, ?> members) {
      members.values().forEach(ArgumentCheck::requireDoubles);
    } else if (value instanceof List<?> elements) {
      elements.forEach(ArgumentCheck::requireDoubles);
    } else if (value instanceof BigDecimal number
        && number.compareTo(BigDecimal.valueOf(number.doubleValue())) != 0) {
      throw new FormatException(
          "the number " + number + " would be rounded; use at most 15 digits, or a plain integer");
    }
  }

  /**
   * @param isWhole false for a schema that is combined with others, which may name more members
   */
  private @Nullable String fault(
      @Nullable Object value, @Nullable Object given, String at, boolean isWhole, int depth) {
    if (++steps > MOST_STEPS || depth > MOST_DEPTH) {
      throw new FormatException("the tool's schema is too involved to check them against");
    }
    Map<String, @Nullable Object> schema = StrictJson.asObject(given);
    // A binder takes null for a value that is left out, and so does the decider.
    if (value == null || schema == null) {
      return null;
    }
    List<?> types = schema.get("type") instanceof String one ? List.of(one) : list(schema, "type");
    List<?> choices =
        schema.containsKey("const") ? Arrays.asList(schema.get("const")) : list(schema, "enum");
    if (!types.isEmpty() && types.stream().noneMatch(type -> hasType(value, type))) {
      return place(at) + " must have the type " + JsonWriter.brief(schema.get("type"));
    } else if (!choices.isEmpty() && !isAmong(value, choices)) {
      return place(at) + " must be exactly one of " + JsonWriter.brief(choices);
    }
    String fault =
        combinedFault(value, schema, at, isWhole && !schema.containsKey("properties"), depth);
    return fault != null ? fault : childFault(value, schema, at, isWhole, depth);
  }

  private @Nullable String combinedFault(
      Object value, Map<String, @Nullable Object> schema, String at, boolean isWhole, int depth) {
    List<@Nullable Object> parts = new ArrayList<>(list(schema, "allOf"));
    if (schema.get("$ref") instanceof String reference) {
      parts.add(resolve(reference));
    }
    List<List<?>> groups = new ArrayList<>(List.of(list(schema, "anyOf"), list(schema, "oneOf")));
    parts.forEach(part -> groups.add(Collections.singletonList(part)));
    groups.removeIf(List::isEmpty);
    for (List<?> alternatives : groups) {
      String fault = null;
      for (Object alternative : alternatives) {
        String found = fault(value, alternative, at, isWhole && groups.size() == 1, depth + 1);
        fault = found == null || fault == null ? found : fault;
        if (found == null) {
          break;
        }
      }
      if (fault != null) {
        return fault;
      }
    }
    return null;
  }

  private @Nullable String childFault(
      Object value, Map<String, @Nullable Object> schema, String at, boolean isWhole, int depth) {
    String fault = null;
    if (value instanceof List<?> elements) {
      List<?> first = list(schema, "prefixItems");
      for (int i = 0; i < elements.size() && fault == null; i++) {
        Object own = i < first.size() ? first.get(i) : schema.get("items");
        fault = fault(elements.get(i), own, at + '/' + i, true, depth + 1);
      }
    } else if (value instanceof Map<?, ?> members) {
      Map<?, ?> named = schema.get("properties") instanceof Map<?, ?> map ? map : Map.of();
      Object others =
          schema.containsKey("patternProperties") ? null : schema.get("additionalProperties");
      // A name that the schema leaves out may be an alias of one that the policy bounds.
      boolean isClosed =
          isWhole
              && !named.isEmpty()
              && (others == null ? !isForServer : others.equals(false))
              && MORE_NAMES.stream().noneMatch(schema::containsKey);
      for (Object name : isForServer ? list(schema, "required") : List.of()) {
        if (!members.containsKey(name)
            && !(named.get(name) instanceof Map<?, ?> own && own.containsKey("default"))) {
          return Text.quote(at + '/' + name) + " is missing";
        }
      }
      for (Map.Entry<?, ?> member : members.entrySet()) {
        String inner = at + '/' + Text.shorten(String.valueOf(member.getKey()));
        if (isClosed && !named.containsKey(member.getKey())) {
          return "the tool has no argument " + Text.quote(inner);
        }
        Object own = named.containsKey(member.getKey()) ? named.get(member.getKey()) : others;
        fault = fault(member.getValue(), own, inner, true, depth + 1);
        if (fault != null) {
          break;
        }
      }
    }
    return fault;
  }

  /** Returns null unless the reference points into this schema. Nothing is ever fetched. */
  private @Nullable Object resolve(String reference) {
    List<String> path = List.of(reference.split("/", -1));
    Object found = path.get(0).equals("#") ? root : null;
    for (String step : path.subList(1, path.size())) {
      found =
          found instanceof Map<?, ?> members
              ? members.get(step.replace("~1", "/").replace("~0", "~"))
              : null;
    }
    return found;
  }

  private static boolean hasType(Object value, @Nullable Object type) {
    return switch (String.valueOf(type)) {
      case "object" -> value instanceof Map;
      case "array" -> value instanceof List;
      case "string" -> value instanceof String;
      case "boolean" -> value instanceof Boolean;
      case "number" -> value instanceof Number;
      case "integer" ->
          value instanceof BigInteger
              || (value instanceof BigDecimal number && number.stripTrailingZeros().scale() <= 0);
      case "null" -> false;
      default -> true;
    };
  }

  private static boolean isAmong(Object value, List<?> choices) {
    String wanted = ExactJson.normalized(value);
    return choices.stream().anyMatch(choice -> ExactJson.normalized(choice).equals(wanted));
  }

  private static List<?> list(Map<String, @Nullable Object> schema, String name) {
    return schema.get(name) instanceof List<?> elements ? elements : List.of();
  }

  private static String place(String pointer) {
    return pointer.isEmpty() ? "they" : Text.quote(pointer);
  }
}
