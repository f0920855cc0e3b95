package dev.boundpermit.cli.openapi;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.boundpermit.cli.openapi.Schema.Kind;
import dev.boundpermit.cli.openapi.Schema.Typing;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the schemas of one file, each once. It takes the spellings of both 3.0 and 3.1. */
final class SchemaReader {
  /** No limit and no policy can say these. */
  private static final List<String> WITHOUT_BOUND =
      List.of(
          "minLength",
          "maxLength",
          "pattern",
          "multipleOf",
          "minItems",
          "maxItems",
          "uniqueItems",
          "prefixItems",
          "contains",
          "unevaluatedItems",
          "minProperties",
          "maxProperties",
          "patternProperties",
          "propertyNames",
          "unevaluatedProperties",
          "dependencies",
          "dependentRequired",
          "dependentSchemas",
          "not",
          "if",
          "$dynamicRef");

  private static final Set<String> NO_RULES =
      Set.of("type", "format", "nullable", "description", "default", "example");

  private static final Map<String, Set<Kind>> TYPES =
      Map.of(
          "null", Set.of(Kind.NULL),
          "boolean", Set.of(Kind.BOOLEAN),
          "integer", Set.of(Kind.INTEGER),
          "number", Set.of(Kind.INTEGER, Kind.FRACTION),
          "string", Set.of(Kind.STRING),
          "array", Set.of(Kind.ARRAY),
          "object", Set.of(Kind.OBJECT));

  private final Specification specification;
  private final IdentityHashMap<JsonNode, Schema> known = new IdentityHashMap<>();
  private int depth;

  SchemaReader(Specification specification) {
    this.specification = specification;
  }

  Schema read(JsonNode node) {
    if (!node.isObject() || node.isEmpty()) {
      return node.isBoolean() && !node.booleanValue() ? Schema.NOTHING : Schema.ANY;
    } else if (depth > Schema.MOST_LEVELS) {
      return Schema.tooDeep();
    }
    Schema schema = known.get(node);
    if (schema == null) {
      known.put(node, Schema.unread("a schema that is made of itself"));
      depth++;
      schema = whole(node);
      depth--;
      known.put(node, schema);
    }
    return schema;
  }

  private Schema whole(JsonNode node) {
    List<Schema> parts = new ArrayList<>();
    if (node.has("$ref")) {
      parts.add(referenced(node.path("$ref").asText()));
    }
    if (!node.has("$ref") || (node.size() > 1 && !specification.ignoresBesideReferences())) {
      parts.add(own(node));
      node.path("allOf").forEach(part -> parts.add(read(part)));
      for (String keyword : List.of("anyOf", "oneOf")) {
        if (!node.path(keyword).isEmpty()) {
          parts.add(Schema.anyOf(node.path(keyword).valueStream().map(this::read).toList()));
        }
      }
    } else if (node.size() > 1) {
      parts.add(besideReference(node));
    }
    Schema schema = Schema.allOf(parts);
    // By the letter, nullable does nothing beside an enum or allOf. Its authors mean it to.
    return saysNullable(node)
            || node.path("allOf")
                .valueStream()
                .anyMatch(part -> saysNullable(part) && !part.has("type"))
        ? Schema.anyOf(List.of(schema, Schema.NULL))
        : schema;
  }

  private static boolean saysNullable(JsonNode node) {
    return node.path("nullable").booleanValue() || node.path("x-nullable").booleanValue();
  }

  private Schema besideReference(JsonNode node) {
    Schema ignored = own(node);
    boolean hasRule = ignored.hasBound() || !ignored.omitted.isEmpty();
    return !hasRule && !ignored.readOnly
        ? Schema.ANY
        : new Schema(
            Schema.Values.ANY,
            Schema.Members.ANY,
            () -> Schema.ANY,
            ignored.readOnly,
            hasRule ? Set.of("the keywords beside a $ref, which OpenAPI 3.0 ignores") : Set.of(),
            0);
  }

  private Schema referenced(String reference) {
    JsonNode target;
    try {
      target = specification.target(reference);
    } catch (FormatException e) {
      return Schema.unread("the whole schema, since " + e.getMessage());
    }
    return read(target);
  }

  private Schema own(JsonNode node) {
    if (node.path("properties").path("$ref").isTextual()) {
      return Schema.unread(
          "the whole schema, since OpenAPI allows no $ref in place of its properties");
    }
    Set<String> omitted = new LinkedHashSet<>();
    WITHOUT_BOUND.stream().filter(node::has).forEach(omitted::add);
    if (node.path("items").isArray()) {
      omitted.add("items, which is a list");
    }
    if (node.path("additionalProperties")
        .propertyStream()
        .anyMatch(keyword -> !NO_RULES.contains(keyword.getKey()))) {
      omitted.add("additionalProperties");
    }
    for (String end : List.of("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")) {
      if (node.path(end).isTextual() || node.path(end).isContainerNode()) {
        omitted.add(end + ", which is not a number");
      }
    }
    return new Schema(
        values(node, omitted),
        members(node),
        () -> node.has("prefixItems") ? Schema.ANY : read(node.path("items")),
        node.path("readOnly").booleanValue(),
        omitted,
        0);
  }

  private static Schema.Values values(JsonNode node, Set<String> omitted) {
    JsonNode type = node.path("type");
    List<String> types =
        (type.isArray() ? type.valueStream() : Stream.of(type)).map(JsonNode::asText).toList();
    Set<Kind> kinds = EnumSet.allOf(Kind.class);
    Typing typing = Typing.NONE;
    if (!types.isEmpty() && TYPES.keySet().containsAll(types)) {
      kinds.clear();
      types.forEach(name -> kinds.addAll(requireNonNull(TYPES.get(name))));
      typing = Typing.DECLARED;
    } else if (node.has("properties") != node.has("items")) {
      kinds.retainAll(Set.of(node.has("items") ? Kind.ARRAY : Kind.OBJECT));
      typing = Typing.IMPLIED;
    }
    return new Schema.Values(kinds, typing, Range.of(node), choices(node, kinds, omitted));
  }

  private static @Nullable Set<JsonNode> choices(
      JsonNode node, Set<Kind> kinds, Set<String> omitted) {
    if (!node.has("const") && !node.has("enum")) {
      return kinds.equals(Set.of(Kind.NULL)) ? Set.of(NullNode.instance) : null;
    }
    Set<JsonNode> choices = new LinkedHashSet<>();
    for (JsonNode choice : node.has("const") ? List.of(node.path("const")) : node.path("enum")) {
      choices.add(
          choice.isNumber()
              ? DecimalNode.valueOf(choice.decimalValue().stripTrailingZeros())
              : choice);
    }
    // As in {type: string, enum: [1, 2]}, where a limit would refuse what the author meant.
    if (choices.isEmpty()
        || choices.stream()
            .anyMatch(choice -> !choice.isNull() && !kinds.contains(Kind.of(choice)))) {
      omitted.add("an enum whose values are not of its type");
      return null;
    }
    return choices;
  }

  private Schema.Members members(JsonNode node) {
    JsonNode properties = node.path("properties");
    Set<String> required = new LinkedHashSet<>();
    node.path("required").forEach(name -> required.add(name.asText()));
    Set<String> names = new LinkedHashSet<>();
    properties.fieldNames().forEachRemaining(names::add);
    names.addAll(required);
    // A subtype that a discriminator names has members of its own.
    Supplier<Schema> others =
        () ->
            node.has("patternProperties") || node.has("discriminator")
                ? Schema.ANY
                : read(node.path("additionalProperties"));
    return new Schema.Members(
        names,
        required,
        node.path("additionalProperties").isBoolean() && others.get().equals(Schema.NOTHING),
        name -> properties.has(name) ? read(properties.path(name)) : others.get());
  }
}
