package dev.boundpermit.cli.openapi;

import static dev.boundpermit.cli.openapi.Deployment.READ;
import static dev.boundpermit.cli.openapi.Deployment.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundsTest {
  @TempDir Path folder;

  /** Returns an API with one operation, whose body has the one member v. */
  private static String withMember(String version, String schema) {
    return """
        openapi: %s
        paths:
          /a:
            post:
              operationId: a
              requestBody:
                required: true
                content: {application/json: {schema: {type: object, properties: {v: %s}}}}
        components:
          schemas:
            Small: {type: integer, minimum: 1, maximum: 5}
            Loop: {allOf: [{$ref: "#/components/schemas/Loop"}, {type: integer, minimum: 1}]}
            a/b c: {type: integer, minimum: 1}
        """
        .formatted(version, schema);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          3.0.3 | {type: integer, maximum: 5}                                  | -9000000; 5 | 6 |
          3.0.3 | {type: number, maximum: -1.5}                                | -2; -1.5    | -1 |
          3.0.3 | {type: integer, minimum: 0, exclusiveMinimum: true}          | 1           | 0 |
          3.1.0 | {type: integer, exclusiveMinimum: -3, exclusiveMaximum: 2.5} | -2; 2       | -3; 3 |
          3.1.0 | {type: number, exclusiveMinimum: 0}                          | 0.001       | -0.001 | exclusive minimum
          3.1.0 | {type: integer, maximum: 12345678901234567}                  | 12345678901234567 | 12345678901234568 |
          3.1.0 | {type: number, minimum: 0, maximum: 1.7e308}                 | 1e50        | -1 | more than 40 digits
          3.1.0 | {type: [integer, "null"], minimum: 1}                        | null; 1     | 0 |
          3.0.3 | {type: string, enum: [a], nullable: true}                    | null; "a"   | "b" |
          3.0.3 | {allOf: [{$ref: "#/components/schemas/Small"}], nullable: true} | null; 5  | 6 |
          3.0.3 | {allOf: [{$ref: "#/components/schemas/Small"}, {nullable: true}]} | null; 5 | 6 |
          3.0.3 | {allOf: [{$ref: "#/components/schemas/Small"}, {type: integer, nullable: true}]} | 5 | 6 |
          3.1.0 | false                                                        | 1           | | null or absent
          3.1.0 | {const: null}                                                | null        | | null or absent
          3.1.0 | {type: array, items: [{enum: [a]}]}                          | ["a", 1]    | | items, which is a list
          3.1.0 | {properties: {$ref: "#/x"}, additionalProperties: false}     | {"n": 1}    | | in place of its properties
          3.1.0 | {minimum: 1}                                                 | "a"; 1      | | need not be a number
          3.1.0 | {type: [integer, string], minimum: 1}                        | "a"; 1      | | need not be a number
          3.1.0 | {const: card}                                                | "card"      | "Card" |
          3.1.0 | {enum: [NO, on, 010, 1:30, 2020-01-01]}                      | "NO"; "on"; "010"; "1:30"; "2020-01-01" | "false"; "8" |
          3.1.0 | {enum: [1, 2, 3]}                                            | 1; 3        | 0; 4 |
          3.1.0 | {enum: [-1, 5.5]}                                            | -1; 5.5     | -2; 6 | gaps
          3.1.0 | {enum: [true, a]}                                            | true; "a"   | | neither all strings
          3.0.3 | {type: string, enum: [1, 2]}                                 | "1"; 1      | | not of its type
          3.1.0 | {type: integer, minimum: "5"}                                | 1           | | not a number
          3.1.0 | {type: string, pattern: a+}                                  | "a"         | | pattern
          3.1.0 | {type: array, items: {$ref: "#/components/schemas/Small"}}   | []; [1, 5]  | [1, 6] |
          3.1.0 | {type: [array, "null"], items: {enum: [a]}}                  | null; ["a"] | ["b"] |
          3.1.0 | {anyOf: [{type: number, minimum: 0, maximum: 20}, {type: "null"}]} | null; 20 | 21 |
          3.1.0 | {type: [array, string], items: {enum: [a]}}                  | "b"; ["b"]  | | parent may be of another type
          3.1.0 | {type: array, prefixItems: [{}], items: {enum: [a]}}         | [1, "a"]    | | prefixItems
          3.1.0 | {$ref: "#/components/schemas/Small", maximum: 3}             | 1; 3        | 0; 4 |
          3.0.3 | {$ref: "#/components/schemas/Small", maximum: 3}             | 5           | 6 | beside a $ref
          3.1.0 | {$ref: "#/components/schemas/Loop"}                          | 1           | 0 | made of itself
          3.1.0 | {$ref: "#/components/schemas/a~1b%20c"}                      | 1           | 0 |
          3.1.0 | {$ref: "#/components/schemas/None"}                          | 0           | | leads nowhere
          3.1.0 | {oneOf: [{const: a}, {enum: [b]}]}                           | "a"; "b"    | "c" |
          3.1.0 | {anyOf: [{properties: {n: {enum: [a]}}}, {type: object}]}    | {"n": "b"}  | | only some alternatives
          3.1.0 | {properties: {s: {enum: [a]}, "s[x]": {type: string}}}       | {"s[x]": "b"} | | like another
          3.1.0 | {properties: {"a/*~": {type: integer, minimum: 1}}}          | {"a/*~": 1} | {"a/*~": 0} |
          """)
  void aBoundRefusesOnlyWhatTheSchemaDoesAndTheRestIsNoted(
      String version,
      String schema,
      String allowed,
      @Nullable String refused,
      @Nullable String note)
      throws IOException {
    try (Deployment api = new Deployment(withMember(version, schema), folder)) {
      assertThat(api.send("POST", "/a", "{\"unnamed\": 1}")).isEqualTo(WRITE + "a/1");
      for (String value : allowed.split(";", -1)) {
        assertThat(api.send("POST", "/a", "{\"v\":" + value + '}'))
            .as(value)
            .isEqualTo(WRITE + "a/1");
      }
      for (String value : refused == null ? new String[0] : refused.split(";", -1)) {
        assertThat(api.send("POST", "/a", "{\"v\":" + value + '}'))
            .as(value)
            .matches("denied: BOUNDS.*|refused: .*outside the issuer's limit.*");
      }
      if (note == null) {
        assertThat(api.translation.notCarried()).isZero();
      } else {
        assertThat(api.translation.notes())
            .containsPattern("not carried over: .*" + Pattern.quote(note) + ".*, at /v");
      }
    }
  }

  @Test
  void aMediaTypeThatIsAReferenceKeepsItsBounds() throws IOException {
    String file =
        """
        openapi: 3.1.0
        x-json: {schema: {properties: {v: {type: integer, maximum: 5}}}}
        paths: {/a: {post: {requestBody: {content: {application/json: {$ref: "#/x-json"}}}}}}
        """;
    try (Deployment api = new Deployment(file, folder)) {
      assertThat(api.send("POST", "/a", "{\"v\": 5}")).isEqualTo(WRITE + "post-a/1");
      assertThat(api.send("POST", "/a", "{\"v\": 6}")).contains("denied", "is above 5");
    }
  }

  @Test
  void theOrdersApiKeepsToItsSchemas() throws IOException {
    try (Deployment api =
        new Deployment(
            Files.readString(Path.of("src/test/resources/orders.openapi.yaml")), folder)) {
      assertThat(api.send("GET", "/v1/orders?limit=100&status=open&status=paid&size=50"))
          .isEqualTo(READ + "orders.list/1");
      assertThat(api.send("GET", "/v1/orders?limit=101")).contains("denied", "is above 100");
      assertThat(api.send("GET", "/v1/orders?size=20")).contains("refused", "/size");
      assertThat(api.send("GET", "/v1/orders?status=open&status=lost"))
          .contains("refused", "/status/1");
      assertThat(api.send("GET", "/v1/orders/7", Map.of("X-Tenant-Id", "other"), ""))
          .contains("refused", "x-tenant-id");
      // The read-only number is left out, and the permit's entry has no room for the lines.
      String lines = String.join(",", Collections.nCopies(900, "{\"qty\": 99}"));
      assertThat(
              api.send("POST", "/v1/orders", "{\"currency\": \"EUR\", \"lines\": [" + lines + "]}"))
          .isEqualTo(WRITE + "orders.create/1");
      assertThat(api.send("POST", "/v1/orders", "{\"currency\": \"EUR\"}"))
          .contains("denied", "\"lines\" is missing");
      assertThat(api.send("PUT", "/v1/orders/7", "{\"id\": \"7\", \"admin\": true}"))
          .contains("denied", "not one that the bounds name");
      assertThat(api.send("DELETE", "/v1/orders/7")).isEqualTo(WRITE + "orders.delete/1");
      assertThat(api.send("PATCH", "/v1/orders/7", "[]"))
          .contains("no action", "application/json-patch+json");
    }
  }

  @Test
  void textFromTheFileStaysText() throws IOException {
    List<String> texts =
        List.of(
            "a\"]}\nissuers: []",
            "*api",
            "&a !!b",
            "# c",
            "true",
            "~",
            "",
            "1_000",
            "<<",
            "\u001b[2J\u0085\u2028",
            "\u00a0",
            "\u201cq",
            "\\n",
            "\uffff\ud83d\ude00é",
            "k".repeat(2000));
    String schema = "{enum: " + JsonWriter.ascii(JsonWriter.compact(texts)) + '}';
    try (Deployment api =
        new Deployment(
            withMember("3.1.0", schema).replace("type: object,", "type: object, required: [v],"),
            folder)) {
      assertThat(api.translation.policies()).contains("enum:");
      for (String text : texts) {
        assertThat(api.send("POST", "/a", JsonWriter.compact(Map.of("v", text))))
            .isEqualTo(WRITE + "a/1");
      }
      assertThat(api.send("POST", "/a", "{\"v\": \"a\"}")).startsWith("denied");
    }
  }

  @Test
  void theLargestBoundsGiveWayIfTheFilesWouldNotLoad() {
    String values =
        IntStream.range(0, 900)
            .mapToObj(i -> "a-rather-long-value-of-the-enum-" + i)
            .collect(Collectors.joining(", "));
    String paths =
        IntStream.range(0, 120)
            .mapToObj(i -> "  /p" + i + ": {get: {parameters: *all}}\n")
            .collect(Collectors.joining());
    Translation translation =
        Translation.of(
            """
            openapi: 3.1.0
            x-all: &all [{name: zone, in: query, schema: {enum: [%s]}}, {name: n, in: query, schema: {const: 1}}]
            paths:
            %s"""
                .formatted(values, paths),
            "api.yaml",
            Deployment.PARTIES,
            null);
    assertThat(Trust.parseYaml(translation.trust()).actionTypes()).hasSize(120);
    assertThat(translation.bounds()).isEqualTo(120);
    assertThat(translation.notCarried()).isEqualTo(120);
    assertThat(translation.notes()).contains("the files have no room, at /zone");
  }

  @Test
  void schemasThatDoubleAtEachLevelAreCutOff() {
    String levels =
        IntStream.range(0, 400)
            .mapToObj(
                i ->
                    "    S%d: {oneOf: [NEXT, {allOf: [NEXT, {properties: {a: NEXT, b: NEXT}}]}]}\n"
                        .formatted(i)
                        .replace("NEXT", "{$ref: '#/components/schemas/S" + (i + 1) + "'}"))
            .collect(Collectors.joining());
    assertThat(
            Translation.of(
                    withMember("3.1.0", "{$ref: '#/components/schemas/S0'}") + levels,
                    "api.yaml",
                    Deployment.PARTIES,
                    null)
                .notes())
        .contains("not carried over: schemas that are combined more than 100 deep");
  }
}
