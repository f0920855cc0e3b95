package dev.boundpermit.cli.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.dialect.Dialects;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.URLDecoder;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Makes values for a file's schemas, often at their ends. It shares no code with the product's
 * reading of schemas, and another library says which of its attempts are valid.
 */
final class RandomValues {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final int ATTEMPTS = 12;

  private final JsonNode root;
  private final Random random;
  private final SchemaRegistry registry;
  private final IdentityHashMap<JsonNode, com.networknt.schema.Schema> validators =
      new IdentityHashMap<>();

  RandomValues(JsonNode root, Random random) {
    this.root = root;
    this.random = random;
    registry =
        SchemaRegistry.withDefaultDialect(
            root.path("openapi").asText().startsWith("3.0")
                ? Dialects.getOpenApi30()
                : Dialects.getOpenApi31(),
            builder ->
                builder.schemaRegistryConfig(
                    SchemaRegistryConfig.builder().preloadSchema(false).build()));
  }

  JsonNode resolved(JsonNode node) {
    return node.has("$ref")
        ? resolved(
            root.at(
                URLDecoder.decode(
                    node.path("$ref").asText().substring(1).replace("+", "%2B"), UTF_8)))
        : node;
  }

  /** Returns a valid value, in which each optional member is present with this chance. */
  Optional<JsonNode> of(JsonNode schema, double fullness) {
    for (int i = 0; i < ATTEMPTS; i++) {
      JsonNode value = attempt(schema, i < ATTEMPTS - 4 ? fullness : fullness / 4, 0);
      if (isValid(schema, value)) {
        return Optional.of(value);
      }
    }
    return Optional.empty();
  }

  /** Patterns and formats are passed over, since no bound is made from them. */
  boolean isValid(JsonNode schema, JsonNode value) {
    return !schema.isObject()
        || validators.computeIfAbsent(schema, this::validator).validate(value).stream()
            .allMatch(error -> Set.of("pattern", "format").contains(error.getKeyword()));
  }

  private com.networknt.schema.Schema validator(JsonNode schema) {
    ObjectNode document = NODES.objectNode();
    document.set("components", root.path("components"));
    document.set("paths", root.path("paths"));
    document.putArray("allOf").add(schema);
    return registry.getSchema(document);
  }

  private JsonNode attempt(JsonNode written, double fullness, int depth) {
    ObjectNode schema = NODES.objectNode();
    flatten(written, schema, 0);
    if (depth > 12 || (schema.path("nullable").booleanValue() && random.nextInt(4) == 0)) {
      return NODES.nullNode();
    } else if (schema.has("const")) {
      return schema.path("const");
    } else if (!schema.path("enum").isEmpty()) {
      return anyOf(schema.path("enum"));
    }
    JsonNode type =
        schema.path("type").isArray() ? anyOf(schema.path("type")) : schema.path("type");
    return switch (type.asText(
        !schema.path("properties").isEmpty()
            ? "object"
            : schema.has("items") ? "array" : "string")) {
      case "null" -> NODES.nullNode();
      case "boolean" -> NODES.booleanNode(random.nextBoolean());
      case "integer" -> number(schema, BigDecimal.ONE);
      case "number" -> number(schema, new BigDecimal("0.25"));
      case "object" -> object(schema, fullness, depth);
      case "array" -> array(schema, fullness, depth);
      default ->
          NODES.textNode(
              "k"
                  .repeat(
                      Math.max(
                          schema.path("minLength").asInt(),
                          Math.min(
                              schema.path("maxLength").asInt(2000),
                              depth > 0 && random.nextInt(20) == 0
                                  ? 2000
                                  : 1 + random.nextInt(9)))));
    };
  }

  /** Merges a schema with all its parts and one of its alternatives. The result is only a guess. */
  private void flatten(JsonNode schema, ObjectNode into, int depth) {
    if (depth > 10) {
      return;
    } else if (schema.has("$ref")) {
      flatten(resolved(schema), into, depth + 1);
    }
    for (Map.Entry<String, JsonNode> keyword : schema.properties()) {
      JsonNode value = keyword.getValue();
      switch (keyword.getKey()) {
        case "allOf" -> value.forEach(part -> flatten(part, into, depth + 1));
        case "anyOf", "oneOf" -> flatten(anyOf(value), into, depth + 1);
        case "required" -> value.forEach(into.withArrayProperty("required")::add);
        case "properties" ->
            value.forEachEntry(
                (name, member) ->
                    into.withObjectProperty("properties")
                        .withObjectProperty(name)
                        .withArrayProperty("allOf")
                        .add(member));
        default -> into.set(keyword.getKey(), value);
      }
    }
  }

  private JsonNode object(JsonNode schema, double fullness, int depth) {
    ObjectNode object = NODES.objectNode();
    Set<String> required =
        schema.path("required").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    for (Map.Entry<String, JsonNode> member : schema.path("properties").properties()) {
      if (required.contains(member.getKey()) || (depth < 6 && random.nextDouble() < fullness)) {
        object.set(member.getKey(), attempt(member.getValue(), fullness * 0.6, depth + 1));
      }
    }
    required.forEach(name -> object.putIfAbsent(name, NODES.textNode("k")));
    return object;
  }

  private JsonNode array(JsonNode schema, double fullness, int depth) {
    ArrayNode array = NODES.arrayNode();
    int size = Math.max(schema.path("minItems").asInt(), depth > 5 ? 0 : 1 + random.nextInt(2));
    while (array.size() < Math.min(size, schema.path("maxItems").asInt(size))) {
      array.add(attempt(schema.path("items"), fullness, depth + 1));
    }
    return array;
  }

  private JsonNode number(JsonNode schema, BigDecimal step) {
    boolean isLow = random.nextBoolean();
    JsonNode end = schema.path(isLow ? "minimum" : "maximum");
    JsonNode exclusive = schema.path(isLow ? "exclusiveMinimum" : "exclusiveMaximum");
    BigDecimal value = BigDecimal.valueOf(isLow ? -7_000_000 : 7_000_000);
    if (exclusive.isNumber() || exclusive.booleanValue()) {
      value =
          (exclusive.isNumber() ? exclusive : end).decimalValue().add(isLow ? step : step.negate());
    } else if (end.isNumber() && Math.abs(end.doubleValue()) < 1e15) {
      value = end.decimalValue();
    }
    return step.scale() == 0
        ? NODES.numberNode(
            value.setScale(0, isLow ? RoundingMode.CEILING : RoundingMode.FLOOR).toBigInteger())
        : NODES.numberNode(value.doubleValue());
  }

  private JsonNode anyOf(JsonNode list) {
    return list.path(random.nextInt(Math.max(1, list.size())));
  }
}
