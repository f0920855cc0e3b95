package dev.boundpermit.cli.openapi;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.fasterxml.jackson.databind.JsonNode;
import dev.boundpermit.cli.openapi.Member.Spelling;
import dev.boundpermit.cli.openapi.Schema.Kind;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.action.ListedHeaders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads an operation's parameters as the names that a request has. It throws {@link
 * FormatException} if the application could act on a value that no action may hold.
 */
final class ParameterReader {
  private static final int MOST_NAMES = 1000;
  private static final int DEEPEST_OBJECT = 4;

  /**
   * OpenAPI ignores parameters for the first three. The others describe the message or the permit.
   */
  private static final Pattern NOT_AN_INPUT =
      Pattern.compile(
          "accept|authorization|content-type|accept-encoding|content-(length|encoding|digest)|host"
              + "|connection|expect|transfer-encoding|idempotency-key|aadp-.*");

  /** The recipient refuses these on every route. */
  private static final Pattern METHOD_OVERRIDE =
      Pattern.compile("x-(http-method|http-method-override|method-override)");

  final Map<String, Member> path = new HashMap<>();
  final List<Member> query = new ArrayList<>();
  final List<Member> headers = new ArrayList<>();

  private final Specification specification;
  private final SchemaReader schemas;
  private final Notes notes;

  ParameterReader(Specification specification, SchemaReader schemas, Operation operation) {
    this.specification = specification;
    this.schemas = schemas;
    notes = operation.notes();
    Map<String, JsonNode> parameters = new LinkedHashMap<>();
    for (JsonNode owner : List.of(operation.item(), operation.node())) {
      for (JsonNode reference : Specification.list(owner, "parameters")) {
        JsonNode parameter = specification.resolve(reference);
        parameters.put(key(parameter), parameter);
      }
    }
    Set<String> apiKeys = apiKeys(operation);
    parameters.forEach(
        (key, parameter) -> {
          if (!apiKeys.contains(key)) {
            add(parameter);
          } else if (key.startsWith("query ") && parameter.path("required").booleanValue()) {
            throw keyInQuery();
          } else if (key.startsWith("query ")) {
            notes.refused(
                "the query parameter "
                    + quote(parameter.path("name").asText())
                    + ", which is a secret");
          }
        });
  }

  private static String key(JsonNode parameter) {
    String place = parameter.path("in").asText();
    String name = parameter.path("name").asText();
    return place + ' ' + (place.equals("header") ? Text.lowerAscii(name) : name);
  }

  /** An action is stored in the ledger and shown to approvers, so no credential may enter it. */
  private Set<String> apiKeys(Operation operation) {
    Map<String, String> keys = new HashMap<>();
    for (Map.Entry<String, JsonNode> entry :
        specification.root().path("components").path("securitySchemes").properties()) {
      JsonNode scheme = specification.resolve(entry.getValue());
      if (scheme.path("type").asText().equals("apiKey")) {
        keys.put(entry.getKey(), key(scheme));
      }
    }
    List<JsonNode> ways =
        Specification.list(
            operation.node().has("security") ? operation.node() : specification.root(), "security");
    if (!ways.isEmpty()
        && ways.stream()
            .allMatch(
                way ->
                    way.propertyStream()
                        .anyMatch(
                            scheme ->
                                keys.getOrDefault(scheme.getKey(), "").startsWith("query ")))) {
      throw keyInQuery();
    }
    return Set.copyOf(keys.values());
  }

  private static FormatException keyInQuery() {
    return new FormatException(
        "it takes an API key in the query, which would put that secret into every permit and into the ledger");
  }

  private void add(JsonNode parameter) {
    String name = parameter.path("name").asText();
    String place = parameter.path("in").asText();
    if (name.isEmpty()) {
      throw new FormatException("a parameter has no name");
    }
    switch (place) {
      case "path" -> addToPath(name, parameter);
      case "query" -> addToQuery(name, parameter);
      case "header" -> addHeader(name, parameter);
      case "cookie" ->
          throw new FormatException(
              "it reads the cookie " + quote(name) + ", which a permit cannot cover");
      default ->
          throw new FormatException(
              "the parameter "
                  + quote(name)
                  + " is in "
                  + quote(place)
                  + ", and not in the path, the query, a header or a cookie");
    }
    requireFewNames();
  }

  private void addToPath(String name, JsonNode parameter) {
    String style = parameter.path("style").asText("simple");
    if (style.equals("matrix")) {
      throw new FormatException(
          "the variable "
              + quote(name)
              + " has the style matrix, and the recipient refuses a semicolon in a path");
    } else if (parameter.path("x-multi-segment").booleanValue()
        || parameter.path("allowReserved").booleanValue()) {
      notes.refused("a slash in the variable " + quote(name));
    }
    Member member = single(name, parameter);
    path.put(
        name,
        new Member(
            name,
            member.schema(),
            true,
            style.equals("label") ? Spelling.ENCODED : member.spelling()));
  }

  private void addHeader(String name, JsonNode parameter) {
    String lower = Text.lowerAscii(name);
    if (lower.equals("cookie")) {
      throw new FormatException("it reads cookies, which a permit cannot cover");
    } else if (NOT_AN_INPUT.matcher(lower).matches()) {
      notes.remark("the header " + quote(name) + " is not part of the action");
    } else if (METHOD_OVERRIDE.matcher(lower).matches()
        && !parameter.path("required").booleanValue()) {
      notes.refused("the header " + quote(name) + ", since it could change the method");
    } else {
      headers.add(single(ListedHeaders.listable(name), parameter));
    }
  }

  private void addToQuery(String name, JsonNode parameter) {
    Member single = single(name, parameter);
    Schema schema = single.schema();
    String style = parameter.path("style").asText("form");
    boolean isDeep = style.equals("deepObject");
    if (parameter.has("content")
        || !(isDeep || parameter.path("explode").asBoolean(style.equals("form")))) {
      query.add(single);
    } else if (isDeep || schema.declares(Kind.OBJECT)) {
      addExploded(name, schema, isDeep, 0);
    } else if (schema.declares(Kind.ARRAY)) {
      query.add(new Member(name, schema, false, Spelling.TEXT_LIST));
    } else {
      query.add(single);
    }
  }

  /**
   * Adds the names that an object is sent under: {@code a[b]} if it is deep, and otherwise {@code
   * b}.
   */
  private void addExploded(String name, Schema schema, boolean isDeep, int depth) {
    requireFewNames();
    boolean isArray = schema.declares(Kind.ARRAY);
    boolean isObject = schema.declares(Kind.OBJECT);
    if (isArray) {
      query.add(new Member(isDeep ? name + "[]" : name, schema, false, Spelling.TEXT_LIST));
      if (schema.elements().declares(Kind.OBJECT) && isDeep) {
        notes.refused("the query's " + quote(name) + ", which is an array of objects");
      } else if (isDeep) {
        notes.refused(quote(name) + " with an index, as in " + quote(name + "[0]"));
      }
    }
    if ((!isArray && !isObject)
        || ((isDeep || !isArray) && !schema.isOnly(Kind.OBJECT, Kind.ARRAY, Kind.NULL))) {
      query.add(new Member(name, schema, false, Spelling.TEXT));
    }
    if (isObject && depth < (isDeep ? DEEPEST_OBJECT : 1)) {
      schema.omitted.forEach(rule -> notes.notCarried(rule, quote(name)));
      for (String member : schema.members.names()) {
        addExploded(
            isDeep ? name + '[' + member + ']' : member, schema.member(member), isDeep, depth + 1);
      }
      if (!schema.members.closed()) {
        notes.refused("members of the query's " + quote(name) + " that its schema does not name");
      }
    } else if (isObject) {
      notes.refused("the members of the query's " + quote(name) + ", which is nested too deeply");
    }
  }

  private Member single(String name, JsonNode parameter) {
    boolean hasContent = parameter.has("content");
    Schema schema =
        schemas.read(
            parameter.path("content").valueStream().findFirst().orElse(parameter).path("schema"));
    if (parameter.path("allowEmptyValue").booleanValue()) {
      schema = Schema.anyOf(List.of(schema, Schema.NULL));
    }
    boolean isCompound = schema.declares(Kind.ARRAY) || schema.declares(Kind.OBJECT);
    // A client sends nothing at all for an empty array, or for null.
    return new Member(
        name,
        schema,
        parameter.path("required").booleanValue()
            && (hasContent || !(isCompound || schema.declares(Kind.NULL))),
        hasContent || isCompound ? Spelling.ENCODED : Spelling.TEXT);
  }

  private void requireFewNames() {
    if (query.size() + headers.size() > MOST_NAMES) {
      throw new FormatException("it has more than " + MOST_NAMES + " parameters");
    }
  }
}
