package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.boundpermit.cli.cases.CasesFile;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each setting gets each value, and the schemas must judge the file as the readers do. */
class PolicySchemasTest {
  private static final ObjectMapper YAML = new YAMLMapper();
  private static final Path EVERY_SETTING =
      Path.of("../permit-decider/src/test/resources/every-setting.yaml");
  private static final String EVERY_STEP =
      """
      zone: UTC
      start: "2030-01-01T09:00"
      principals: {bot: {role: decide, groups: [support]}}
      cases:
        - name: a
          steps:
            - {decide: a, by: bot, params: {}, presented_audience: api, tool_definition: '{}', label: one, at: "2030-01-02", repeat: 2,
               expect: {decision: denied, reason: bounds, needs: [{count: 2, from: finance}],
                 budget: {name: a, dimension: calls, window: day, limit: 1, consumed: 1, remaining: 0, window_resets_at: "2030-01-03"}}}
            - {resume: last, after: 1h, expect: permitted}
            - {grant: last, by: bot, expect: pending}
            - {deny: last, by: bot, expect: refused}
            - {cancel: last, expect: cancelled}
            - {report: last, outcome: failure, no_effect: true, expect: failed}
      """;
  private static final String VALUES =
      "[null, true, -1, 0, 1.5, 101, '', a.b, '2', USD, 30d, [], {other: 1}]";

  /** What takes two settings to see, or a parser, is beyond a schema. */
  private static final Pattern BEYOND_A_SCHEMA =
      Pattern.compile(
          "bounds do not name|not declared under|must be under bounds.required|looks like a slip|min is above max|needs the policy's cost"
              + "|add_effects must name|matches nothing|names no host|\\.(hosts|extra|cidrs|confirmed_by)\\[\\d+]: "
              + "|the clock cannot go back|must come earlier|expected a zone");

  @Test
  void thePolicySchemaAndTheReaderAgree() throws IOException {
    JsonNode file = YAML.readTree(EVERY_SETTING.toFile());
    // One policy at a time is quicker to read.
    for (JsonNode policy : file.path("policies")) {
      ObjectNode one = YAML.createObjectNode();
      one.putArray("policies").add(policy);
      if (policy.has("effects")) {
        one.set("effects", file.path("effects"));
      } else {
        one.put("second_admin", true);
      }
      assertThat(disagreements("policy", one.toString(), text -> PolicyCheck.of(text).refusals()))
          .isEmpty();
    }
  }

  @Test
  void theCasesSchemaAndTheReaderAgree() throws IOException {
    assertThat(disagreements("policy-cases", EVERY_STEP, PolicySchemasTest::casesRefusals))
        .isEmpty();
  }

  @Test
  void theExamplesFit() throws IOException {
    assertThat(
            schema("policy")
                .validate(
                    Files.readString(Path.of("src/test/resources/refunds.yaml")), InputFormat.YAML))
        .isEmpty();
    assertThat(
            schema("policy").validate(PolicySet.load(EVERY_SETTING).snapshot(), InputFormat.JSON))
        .isEmpty();
  }

  /** A reader lists the settings that it knows when it refuses another. */
  @Test
  void eachSettingThatAReaderKnowsIsDescribed() throws IOException {
    assertThat(described("policy"))
        .isEqualTo(known(Files.readString(EVERY_SETTING), text -> PolicyCheck.of(text).refusals()));
    assertThat(described("policy-cases"))
        .isEqualTo(known(EVERY_STEP, PolicySchemasTest::casesRefusals));
    assertThat(Files.readString(file("policy-cases")))
        .contains(Stream.of(Reason.values()).map(reason -> '"' + reason.code() + '"').toList());
  }

  private static List<String> disagreements(
      String name, String valid, Function<String, List<String>> reader) throws IOException {
    Schema schema = schema(name);
    JsonNode tree = YAML.readTree(valid);
    assertThat(reader.apply(valid)).isEmpty();
    assertThat(schema.validate(tree)).isEmpty();
    List<JsonNode> values = new ArrayList<>(List.of(MissingNode.getInstance()));
    YAML.readTree(VALUES).forEach(values::add);
    List<String> disagreements = new ArrayList<>();
    for (JsonPointer place : places(tree, JsonPointer.empty())) {
      for (JsonNode value : values) {
        JsonNode changed = with(tree, place, value);
        List<String> refusals = reader.apply(changed.toString());
        if (schema.validate(changed).isEmpty()
            ? !refusals.stream().allMatch(BEYOND_A_SCHEMA.asPredicate())
            : refusals.isEmpty()) {
          disagreements.add(place + " = " + value + ' ' + refusals);
        }
      }
    }
    return disagreements;
  }

  private static Set<String> known(String valid, Function<String, List<String>> reader)
      throws IOException {
    JsonNode tree = YAML.readTree(valid);
    Set<String> names = new TreeSet<>();
    for (JsonPointer place : places(tree, JsonPointer.empty())) {
      if (tree.at(place.head()).isObject()) {
        reader
            .apply(with(tree, place.head().appendProperty("other"), tree.at(place)).toString())
            .stream()
            .filter(refusal -> refusal.contains("here there may be "))
            .forEach(
                refusal ->
                    names.addAll(
                        List.of(refusal.replaceFirst(".*here there may be ", "").split(", "))));
      }
    }
    return names;
  }

  private static Set<String> described(String name) throws IOException {
    JsonNode schema = YAML.readTree(file(name).toFile());
    Set<String> names = new TreeSet<>();
    for (JsonPointer place : places(schema, JsonPointer.empty())) {
      if (place.toString().endsWith("/additionalProperties")) {
        for (Map.Entry<String, JsonNode> setting :
            schema.at(place.head()).path("properties").properties()) {
          assertThat(setting.getValue().path("description").asText())
              .as(setting.getKey())
              .endsWith(".");
          names.add(setting.getKey());
        }
      }
    }
    return names;
  }

  private static List<JsonPointer> places(JsonNode node, JsonPointer here) {
    List<JsonPointer> children = new ArrayList<>();
    node.fieldNames()
        .forEachRemaining(name -> children.add(JsonPointer.empty().appendProperty(name)));
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      children.add(JsonPointer.empty().appendIndex(i));
    }
    List<JsonPointer> places = new ArrayList<>();
    for (JsonPointer child : children) {
      places.add(here.append(child));
      places.addAll(places(node.at(child), here.append(child)));
    }
    return places;
  }

  private static JsonNode with(JsonNode tree, JsonPointer place, JsonNode value) {
    JsonNode copy = tree.deepCopy();
    if (copy.at(place.head()) instanceof ArrayNode list) {
      list.remove(place.last().getMatchingIndex());
      if (!value.isMissingNode()) {
        list.insert(place.last().getMatchingIndex(), value);
      }
    } else if (value.isMissingNode()) {
      ((ObjectNode) copy.at(place.head())).remove(place.last().getMatchingProperty());
    } else {
      ((ObjectNode) copy.at(place.head())).set(place.last().getMatchingProperty(), value);
    }
    return copy;
  }

  private static List<String> casesRefusals(String text) {
    return Stream.ofNullable(
            catchThrowableOfType(FormatException.class, () -> CasesFile.parse(text)))
        .map(FormatException::getMessage)
        .toList();
  }

  private static Schema schema(String name) throws IOException {
    return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
        .getSchema(Files.readString(file(name)), InputFormat.JSON);
  }

  private static Path file(String name) {
    return Path.of("../schemas", name + ".schema.json");
  }
}
