package dev.boundpermit.cli.openapi;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.boundpermit.core.internal.json.JsonSyntax;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.verifier.internal.action.LooseSegments;
import java.util.ArrayList;
import java.util.List;

/**
 * An OpenAPI file as a JSON tree. A reference is looked up in that tree and nowhere else.
 *
 * <p>It is not read into swagger-parser's model, which changes values without a message: in YAML,
 * the enum {@code [NO, SE]} becomes {@code [false, SE]}, and a long maximum is rounded.
 */
record Specification(JsonNode root) {
  static final int DEEPEST = 200;

  private static final int MOST_HOPS = 50;

  static Specification parse(String text, String fileName) {
    boolean isJson =
        fileName.matches("(?is).*\\.json")
            || (!SavedFiles.isYaml(fileName) && text.stripLeading().startsWith("{"));
    JsonNode root = isJson ? json(text) : YamlTree.read(text);
    String version = root.path("openapi").asText();
    if (root.has("swagger")) {
      throw new FormatException(
          "this is Swagger 2, and the command reads OpenAPI 3.0 and 3.1; convert it first, for example with swagger2openapi");
    } else if (version.isEmpty()) {
      throw new FormatException(
          "this is not an OpenAPI file: it has no member \"openapi\" at the top");
    } else if (!version.matches("3\\.[01](\\..*)?")) {
      throw new FormatException(
          "this is OpenAPI " + quote(version) + ", and the command reads 3.0 and 3.1");
    }
    return new Specification(root);
  }

  private static JsonNode json(String text) {
    JsonFactory factory =
        JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(DEEPEST).build())
            .build();
    try {
      return JsonMapper.builder(factory)
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build()
          .readTree(text);
    } catch (JsonProcessingException e) {
      FormatException fault = new FormatException(JsonSyntax.complaint(e), e);
      throw e.getLocation() == null ? fault : fault.at(JsonSyntax.place(e.getLocation()));
    } catch (NumberFormatException e) {
      throw new FormatException("a number's exponent is out of range", e);
    }
  }

  /** In 3.0, the keywords beside a schema's {@code $ref} count for nothing. */
  boolean ignoresBesideReferences() {
    return root.path("openapi").asText().startsWith("3.0");
  }

  /** Follows references until it reaches an object that is none. */
  JsonNode resolve(JsonNode start) {
    List<JsonNode> chain = chain(start);
    return chain.get(chain.size() - 1);
  }

  /** Returns this node, and then each that its references lead to. */
  List<JsonNode> chain(JsonNode start) {
    List<JsonNode> chain = new ArrayList<>(List.of(start));
    JsonNode node = start;
    while (node.has("$ref")) {
      if (chain.size() > MOST_HOPS) {
        throw new FormatException(
            "the $ref " + quote(start.path("$ref").asText()) + " leads in a circle");
      }
      node = target(node.path("$ref").asText());
      chain.add(node);
    }
    return chain;
  }

  JsonNode target(String reference) {
    if (!reference.startsWith("#")) {
      throw new FormatException(
          "the $ref "
              + quote(reference)
              + " is outside this file, and is never read; bundle the files into one");
    }
    JsonNode target =
        reference.startsWith("#/")
            ? root.at(LooseSegments.decodeValidEscapes(reference.substring(1)))
            : MissingNode.getInstance();
    if (!target.isObject() && !target.isBoolean()) {
      throw new FormatException("the $ref " + quote(reference) + " leads nowhere");
    }
    return target;
  }

  /**
   * Returns an array's elements. Anything else in its place could hide a parameter, and is refused.
   */
  static List<JsonNode> list(JsonNode owner, String name) {
    JsonNode list = owner.path(name);
    if (owner.hasNonNull(name) && !list.isArray()) {
      throw new FormatException(quote(name) + " is not a list");
    }
    return list.valueStream().toList();
  }
}
