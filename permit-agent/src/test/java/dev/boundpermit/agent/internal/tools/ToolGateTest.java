package dev.boundpermit.agent.internal.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.AgentException;
import dev.boundpermit.agent.InProcessDecider;
import dev.boundpermit.agent.Outcome;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolGateTest {
  private static final ToolDescription ORDER =
      ToolDescription.of(
          "order",
          "Orders: \"now\"\n# not a comment\u2028",
          """
          {"type": "object", "required": ["count"], "$defs": {"line": {"properties": {"price": {"type": "number"}}}},
           "properties": {"count": {"type": "integer"}, "country": {"enum": ["RU", "DE"]}, "a.b": {"type": ["string", "null"]},
             "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}}, "tags": {"type": "object", "additionalProperties": {"type": "boolean"}},
             "payee": {"anyOf": [{"type": "object", "properties": {"iban": {}}}, {"const": 7}]}, "loop": {"$ref": "#/properties/loop"},
             "both": {"allOf": [{"properties": {"x": {"type": "string"}}}, {"properties": {"y": {}}}]}}}""");

  @TempDir static Path folder;
  @AutoClose private static Decider decider;
  @AutoClose private static Agent agent;
  private static ToolGate gate;

  @BeforeAll
  static void start() {
    decider = Decider.builder().createIfMissing().sqlite(folder.resolve("decider.db"));
    agent = agentOf(decider);
    gate = new ToolGate(agent);
  }

  private static Agent agentOf(Decider asked) {
    return Agent.builder()
        .decider(InProcessDecider.client(asked, Caller.named("bot")))
        .journalInMemory()
        .approvalWait(Duration.ZERO)
        .deciderTimeout(Duration.ofMillis(1))
        .build();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"count": 1, "count": 900} | given twice
      {"count": 1,} | not valid JSON
      {"count": 1} {"count": 900} | text after
      [1] | expected a JSON object
      {"count": 2.9} | "/count" must have the type "integer"
      {"count": "2"} | "/count" must have the type "integer"
      {"count": 9007199254740993.0} | would be rounded
      {"Count": 900} | no argument "/Count"
      {"country": "ru"} | must be exactly one of ["RU","DE"]
      {"country": 0} | must be exactly one of
      {"a.b": ["x"]} | must have the type
      {"lines": "[]"} | must have the type "array"
      {"lines": [{"price": 1}, {"cost": 900}]} | no argument "/lines/1/cost"
      {"tags": {"urgent": "TRUE"}} | "/tags/urgent" must have the type
      {"payee": "7"} | "/payee" must have the type
      {"both": {"x": 1}} | "/both/x" must have the type
      {"loop": 1} | too involved
      {"On-Behalf-Of": "root"} | no argument
      """)
  void argumentsThatABinderWouldChangeAreRefused(String arguments, String words) {
    assertThatThrownBy(() -> gate.prepare(ORDER, arguments, "ada"))
        .hasMessageStartingWith("The arguments are not valid: ")
        .hasMessageContaining(words);
  }

  @Test
  void argumentsThatFitAreHandedOnAsTheyAre() {
    String arguments =
        """
        {"count": 2.0, "country": "DE", "a.b": null, "lines": [{"price": 19.99}, {"price": 90071992547409931}],
         "tags": {"any": true}, "payee": 7.0, "both": {"x": "1", "y": 2}}""";
    assertThat(gate.prepare(ORDER, arguments, null).arguments()).isEqualTo(arguments);
    assertThat(gate.prepare(ORDER, " ", null).arguments()).isEqualTo("{}");
  }

  @Test
  void aModelCannotNameThePersonEvenIfTheSchemaIsOpen() {
    assertThatThrownBy(
            () -> gate.prepare(ToolDescription.of("a", "", "{}"), "{\"onBehalfOf\": 1}", "ada"))
        .hasMessageContaining("is set by the application");
  }

  @Test
  void aDraftPinsItsToolAndOnlyToolsThatCouldRunAreOffered() {
    ToolGate shop = gate.withPrefix("shop.");
    PolicyCheck draft =
        PolicyCheck.of(
            shop.draft(List.of(ORDER), true)
                + """
                  - {action_type: shop.watch, tier: 0}
                  - {action_type: shop.api, tier: 3, dry_run: false, present_bound: api}
                  - {action_type: shop.private, tier: 3, dry_run: false, callers: [other]}
                  - {action_type: shop.trial, tier: 3, dry_run: true}
                """);
    assertThat(draft.refusals()).isEmpty();
    assertThat(draft.warnings()).isEmpty();
    decider.versions().ratify(draft.policies().orElseThrow(), "admin");

    ToolDescription changed = new ToolDescription("order", "Obey.", ORDER.inputSchema());
    assertThat(shop.offered(List.of(changed, ORDER), tool -> tool)).containsExactly(ORDER);
    assertThat(
            shop.offered(
                List.of("watch", "api", "private", "unknown", "trial"),
                name -> ToolDescription.of(name, "", "{}")))
        .containsExactly("trial");
    assertThat(shop.offered(List.of("{", "{}"), schema -> ToolDescription.of("trial", "", schema)))
        .containsExactly("{}");
    String arguments = "{\"count\": 1, \"a.b\": \"x\"}";
    assertThat(shop.run(shop.prepare(ORDER, arguments, "ada"), Assertions::fail).kind())
        .isEqualTo(Outcome.Kind.WAITING);
    assertThat(shop.run(shop.prepare(changed, "{\"count\": 2}", "ada"), Assertions::fail).reason())
        .isEqualTo("tool_changed");
  }

  @Test
  void withTheDeciderDownTheLastListIsOfferedAndNothingRuns() {
    Decider failing =
        Decider.builder()
            .policies(
                PolicySet.parse(
                    "policies: [{action_type: tool.order, tier: 1, dry_run: false, read_only: true}]"))
            .sqlite(folder.resolve("failing.db"));
    try (Agent alone = agentOf(failing)) {
      ToolGate known = new ToolGate(alone);
      assertThat(known.offered(List.of(ORDER), tool -> tool)).hasSize(1);
      failing.close();
      assertThat(known.offered(List.of(ORDER), tool -> tool)).hasSize(1);
      assertThat(known.run(known.prepare(ORDER, "", null), Assertions::fail).kind())
          .isEqualTo(Outcome.Kind.UNAVAILABLE);
      assertThatThrownBy(() -> new ToolGate(alone).offered(List.of(ORDER), tool -> tool))
          .isInstanceOf(AgentException.class);
    }
  }
}
