package dev.boundpermit.cli.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes requests that a file allows, spelled as OpenAPI's styles say. */
final class RandomRequests {
  record Sample(String target, Map<String, String> headers, String body) {}

  private final Random random;
  private final RandomValues values;

  RandomRequests(JsonNode root, long seed) {
    random = new Random(seed);
    values = new RandomValues(root, random);
  }

  List<String> mediaTypes(JsonNode operation) {
    return values
        .resolved(operation.path("requestBody"))
        .path("content")
        .propertyStream()
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Returns nothing if no valid value was found for the body or for a required parameter. */
  Optional<Sample> of(
      String template, JsonNode item, JsonNode operation, String mediaType, double fullness) {
    Map<String, JsonNode> parameters = new LinkedHashMap<>();
    Stream.of(item, operation)
        .flatMap(owner -> owner.path("parameters").valueStream())
        .map(values::resolved)
        .forEach(
            parameter ->
                parameters.put(
                    parameter.path("in").asText() + parameter.path("name").asText(), parameter));
    Map<String, JsonNode> variables = new HashMap<>();
    Map<String, String> headers = new HashMap<>();
    List<String> query = new ArrayList<>();
    for (JsonNode parameter : parameters.values()) {
      String name = parameter.path("name").asText();
      boolean required = parameter.path("required").booleanValue();
      JsonNode value = values.of(parameter.path("schema"), fullness).orElse(null);
      if (value == null && required) {
        return Optional.empty();
      } else if (value != null && (required || random.nextDouble() < fullness)) {
        switch (parameter.path("in").asText()) {
          case "path" -> variables.put(name, value);
          case "query" -> addToQuery(name, value, parameter, query);
          default -> headers.put(name, joined(value));
        }
      }
    }
    headers
        .keySet()
        .removeIf(
            name -> name.matches("(?i)content-(type|length|encoding|digest)|idempotency-key"));
    String body = "";
    if (!mediaType.isEmpty()) {
      JsonNode schema =
          values
              .resolved(operation.path("requestBody"))
              .path("content")
              .path(mediaType)
              .path("schema");
      JsonNode value = values.of(schema, fullness).orElse(null);
      if (value == null) {
        return Optional.empty();
      }
      body = body(repeating(variables, value, schema), mediaType, headers);
    }
    String path =
        Pattern.compile("\\{([^}]*)}")
            .matcher(template)
            .replaceAll(
                found ->
                    encoded(
                        variables.containsKey(found.group(1))
                            ? joined(variables.get(found.group(1)))
                            : "k"));
    return Optional.of(
        new Sample(path + (query.isEmpty() ? "" : '?' + String.join("&", query)), headers, body));
  }

  /**
   * Gives the body's members the values of the path's variables of the same names, where that is
   * valid.
   */
  private JsonNode repeating(Map<String, JsonNode> variables, JsonNode value, JsonNode schema) {
    JsonNode copy = value.deepCopy();
    variables.forEach(
        (name, variable) -> {
          if (copy.has(name)) {
            ((ObjectNode) copy).set(name, variable);
          }
        });
    return values.isValid(schema, copy) ? copy : value;
  }

  private static String body(JsonNode value, String mediaType, Map<String, String> headers) {
    if (mediaType.contains("urlencoded")) {
      headers.put("Content-Type", mediaType);
      List<String> pairs = new ArrayList<>();
      value.forEachEntry((name, member) -> addDeeply(name, member, true, pairs));
      return String.join("&", pairs);
    } else if (mediaType.startsWith("multipart/")) {
      headers.put("Content-Type", mediaType + "; boundary=edge");
      return value
          .propertyStream()
          .map(
              part ->
                  "--edge\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n"
                      .formatted(part.getKey(), part.getValue()))
          .collect(Collectors.joining("", "", "--edge--\r\n"));
    }
    headers.put("Content-Type", mediaType.contains("*") ? "application/json" : mediaType);
    return value.toString();
  }

  private static void addToQuery(
      String name, JsonNode value, JsonNode parameter, List<String> pairs) {
    String style = parameter.path("style").asText("form");
    if (style.equals("deepObject")) {
      addDeeply(name, value, false, pairs);
    } else if (!value.isContainerNode()
        || !parameter.path("explode").asBoolean(style.equals("form"))) {
      pairs.add(pair(name, value));
    } else if (value.isArray()) {
      value.forEach(element -> pairs.add(pair(name, element)));
    } else {
      value.forEachEntry((member, inner) -> pairs.add(pair(member, inner)));
    }
  }

  private static void addDeeply(String name, JsonNode value, boolean numbered, List<String> pairs) {
    value.forEachEntry(
        (member, inner) -> addDeeply(name + '[' + member + ']', inner, numbered, pairs));
    for (int i = 0; value.isArray() && i < value.size(); i++) {
      addDeeply(name + '[' + (numbered ? i : "") + ']', value.get(i), numbered, pairs);
    }
    if (!value.isContainerNode()) {
      pairs.add(pair(name, value));
    }
  }

  private static String pair(String name, JsonNode value) {
    return encoded(name) + '=' + encoded(joined(value));
  }

  private static String joined(JsonNode value) {
    return value.isContainerNode()
        ? value.valueStream().map(RandomRequests::joined).collect(Collectors.joining(","))
        : value.asText("");
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
