package dev.boundpermit.cli.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.server.mcp.upstream.ToolList;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("once")
@EnabledIfEnvironmentVariable(named = "PERMIT_LONG_TESTS", matches = "true")
class McpPolicyFileTest {
  private static final Caller AGENT = Caller.named("agent");

  private final List<String> warnings = new ArrayList<>();

  @TempDir Path folder;

  /** Reads JSON that is written with single quotes. */
  private static Map<String, @Nullable Object> json(String text) {
    return StrictJson.object(text.replace('\'', '"'), JsonLimits.HIGHEST);
  }

  private static ToolList list(List<Map<String, @Nullable Object>> tools) {
    return new ToolList(
        Message.result(0, Map.of()),
        tools.stream().collect(Collectors.groupingBy(tool -> String.valueOf(tool.get("name")))));
  }

  private Decider deciderFor(ToolList tools) {
    return Decider.builder()
        .policies(PolicySet.parse(McpPolicyFile.write(tools, warnings::add)))
        .sqlite(folder.resolve("d.db"));
  }

  private static Reason reason(
      Decider decider, ToolList tools, String name, Map<String, @Nullable Object> arguments) {
    String digest = Digests.of(tools.definition(name).orElseThrow().getBytes(UTF_8));
    return decider
        .decide(
            AGENT,
            ActionRequest.builder("mcp." + name).params(arguments).toolDigest(digest).build())
        .reason();
  }

  @Test
  void everyValidCallGoesToAPersonAndOthersAreDenied() {
    ToolList tools =
        list(
            List.of(
                json(
                    """
                    {'name': 'pay', 'annotations': {'readOnlyHint': true}, 'inputSchema': {
                      'type': 'object', 'additionalProperties': false,
                      'required': ['amount', 'kind', 'any', 'maybe', 'to.name'],
                      'properties': {
                        'amount': {'type': 'number', 'maximum': 100},
                        'amout': {'type': 'integer', 'exclusiveMinimum': 0},
                        'kind': {'enum': ['yes', 'a, b', '1']},
                        'speed': {'type': 'string', 'enum': ['fast']},
                        'any': {}, 'maybe': {'type': ['integer', 'null'], 'maximum': 1},
                        'either': {'type': ['number', 'string'], 'maximum': 1},
                        'old': {'$ref': '#/x', 'type': 'number', 'maximum': 1},
                        'to.name': {'type': 'object'}, 'KIND': {}}}}
                    """)));
    Map<String, @Nullable Object> valid =
        json("{'amount': -5, 'kind': 'a, b', 'any': null, 'maybe': null, 'to.name': {'x': 1}}");
    try (Decider decider = deciderFor(tools)) {
      json("{'amount': 100, 'amout': 1, 'kind': 'yes', 'speed': 'fast', 'either': 'x', 'old': 2, 'KIND': 1}")
          .forEach(
              (name, value) ->
                  assertThat(reason(decider, tools, "pay", Json.with(valid, name, value)))
                      .as(name)
                      .isEqualTo(Reason.TIER_CONFIRM));
      json("{'amount': 100.01, 'amout': -1, 'kind': 'no', 'to.name': null, 'other': 1}")
          .forEach(
              (name, value) ->
                  assertThat(reason(decider, tools, "pay", Json.with(valid, name, value)))
                      .as(name)
                      .isEqualTo(Reason.BOUNDS));
    }
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a\n  - action_type: mcp.evil\n    tier: 1",
        "x: {tier: 1} # \"'\\ &a *a %s",
        "\u202e\u2028\u0085\u00a0\u201c\ufeff\uffff\u001b[2J",
        "\u00a0\u201c \ud83d\ude00\udb40\udc41",
        "a/*/~b",
        "*",
        "-",
        " "
      })
  void hostileTextStaysText(String text) {
    Map<String, @Nullable Object> schema =
        JsonValues.members(
            "additionalProperties", false,
            "required", List.of(text, "choice"),
            "properties",
                Map.of(
                    text,
                    Map.of("type", "number", "maximum", BigInteger.TEN),
                    "choice",
                    Map.of("enum", List.of(text))));
    ToolList tools =
        list(
            List.of(
                JsonValues.members("name", "plain", "description", text, "inputSchema", schema),
                JsonValues.members("name", text, "inputSchema", Map.of())));

    try (Decider decider = deciderFor(tools)) {
      assertThat(reason(decider, tools, "plain", JsonValues.members(text, 1, "choice", text)))
          .isEqualTo(Reason.TIER_CONFIRM);
      List<String> types = new ArrayList<>(List.of("mcp.plain"));
      if (text.chars().noneMatch(Character::isISOControl)) {
        types.add("mcp." + text);
      } else {
        assertThat(warnings).anyMatch(warning -> warning.contains("is left out"));
      }
      assertThat(decider.policiesFor(AGENT).policies())
          .allMatch(policy -> policy.tier() == 3)
          .extracting(policy -> policy.actionType())
          .containsExactlyInAnyOrderElementsOf(types);
    }
    String draft = McpPolicyFile.write(tools, warnings::add);
    assertThat(draft.lines()).allMatch(line -> line.equals(Text.printable(line)));
  }

  @Test
  void aToolThatCannotBePinnedIsLeftOut() {
    ToolList tools =
        list(
            List.of(
                json("{'name': 'twice'}"),
                json("{'name': 'twice', 'title': 'other'}"),
                json("{'name': 'broken', 'title': '\\ud800'}"),
                json("{'name': 'huge', 'title': '" + "x".repeat(3 << 20) + "'}"),
                json("{'name': 'fine'}")));

    assertThat(McpPolicyFile.write(tools, warnings::add)).containsOnlyOnce("action_type: mcp.");
    assertThat(warnings).hasSize(3).allMatch(warning -> warning.contains("is left out"));
  }
}
