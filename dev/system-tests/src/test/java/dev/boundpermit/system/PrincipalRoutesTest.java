package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The decider's routes, called with the keys of principals. */
@Tag("once")
class PrincipalRoutesTest {
  static final String POLICIES =
      """
      policies:
        - action_type: refund
          tier: 2
          dry_run: false
          no_undo: a refund cannot be taken back
          callers: [support]
          bounds: {required: [customer, amount]}
          cost: {at: amount, currency: USD}
          limits:
            - {name: agent, per: [caller], window: 24h, amount: {USD: 10000}}
            - {name: customer, per: [customer], window: 30d, calls: 3}
          approval: [{when: {cost_above: {USD: 200}}, count: 2, from: finance}]
      """;

  private static final Actor OPERATOR = Actor.named("operator");

  private final Map<String, String> keys = new HashMap<>();
  @AutoClose private LocalService service;

  /** Another process's view of the database, so that the service learns nothing from memory. */
  @AutoClose private Decider command;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    service = new LocalService(folder.resolve("decider.db"), POLICIES);
    command = Decider.builder().key(service.key).sqlite(folder.resolve("decider.db"));
    add("bot", Role.DECIDE, "support");
    add("other-bot", Role.DECIDE, "support");
    add("first", Role.APPROVE, "finance");
    add("second", Role.ADMIN, "finance");
    add("lead", Role.APPROVE, "support");
    add("auditor", Role.AUDIT, "finance");
  }

  @Test
  void twoPeopleGrantAndTheAnswersNameThem() throws IOException {
    Object id = refund("bot", "c", 300, "").get("approval_id");
    String approval = "/v1/approvals/" + id;

    assertThat(call("lead", "POST " + approval + "/grant", "").status()).isEqualTo(403);
    assertThat(call(DecisionService.ADMIN, "POST " + approval + "/grant", "").status())
        .isEqualTo(403);
    assertThat(call("first", "POST " + approval + "/grant", "").body())
        .contains("\"status\":\"pending\"");
    assertThat(call("first", "POST " + approval + "/grant", "").status()).isEqualTo(409);
    assertThat(call("auditor", "GET " + approval, "").body())
        .contains(
            "\"proposed_by\":\"bot\"",
            "\"by\":\"first\",\"by_kind\":\"principal\"",
            "\"needs\":[{\"count\":2,\"from\":\"finance\",\"granted\":1}]");
    assertThat(call("other-bot", "GET " + approval, "").status()).isEqualTo(404);

    assertThat(call("second", "POST " + approval + "/grant", "").body())
        .contains("\"status\":\"approved\"");
    keys.put("bot", command.principals().rotate("bot", Duration.ZERO, OPERATOR));
    assertThat(refund("bot", "c", 300, ",\"approval_ref\":" + id))
        .containsEntry("decision", "permitted");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      POST /v1/decide              | bot other-bot
      POST /v1/report              | bot other-bot
      GET /v1/approvals            | first second lead auditor
      POST /v1/approvals/99/grant  | first second lead
      POST /v1/approvals/99/deny   | first second lead
      POST /v1/approvals/99/approve | first second lead
      POST /v1/approvals/99/cancel | bot other-bot
      GET /v1/budgets              | bot other-bot second auditor
      POST /v1/intents/99/release  | second
      POST /v1/killswitch          | second
      """)
  void eachRouteIsForItsRoles(String route, String allowed) throws IOException {
    for (String name : keys.keySet()) {
      assertThat(call(name, route, "").status() != 403)
          .as(name)
          .isEqualTo(List.of(allowed.split(" ", -1)).contains(name));
    }
  }

  /** The service has seen each key, and then nothing tells it of the change but the call itself. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      bot     | POST /v1/decide             | {"action_type":"refund"}
      bot     | POST /v1/report             | {"intent_audit_id":1,"outcome":"success"}
      bot     | POST /v1/approvals/8/cancel | ''
      bot     | GET /v1/budgets             | ''
      first   | GET /v1/approvals           | ''
      first   | POST /v1/approvals/8/grant  | ''
      auditor | GET /v1/approvals/8         | ''
      auditor | GET /v1/budgets             | ''
      second  | POST /v1/killswitch         | {"engaged":false}
      """)
  void aRemovalHoldsFromTheNextCall(String name, String route, String body) throws IOException {
    assertThat(refund("bot", "c", 300, "")).containsEntry("approval_id", BigInteger.valueOf(8));
    command.principals().remove(name, OPERATOR);

    assertThat(call(name, route, body).status()).isEqualTo(403);
  }

  @Test
  void aNewRoleHoldsFromTheNextCall() throws IOException {
    refund("bot", "c", 300, "");
    command.principals().change("auditor", Principal.Settings.of(Role.DECIDE), OPERATOR);
    assertThat(call("auditor", "GET /v1/approvals/8", "").status()).isEqualTo(404);

    command.principals().change("auditor", Principal.Settings.of(Role.ADMIN), OPERATOR);
    assertThat(call("auditor", "POST /v1/killswitch", "{\"engaged\":true}").status())
        .isEqualTo(200);
    assertThat(call("bpk_" + "a".repeat(43), "GET /v1/budgets", "").status()).isEqualTo(403);
  }

  @Test
  void anAgentSeesOnlyItsOwnBudgets() throws IOException {
    refund("bot", "\\u00c4", 10, "");
    refund("other-bot", "\\u00e4", 20, "");

    assertThat(call("bot", "GET /v1/budgets", "").body())
        .contains("\"remaining\":\"9990\"")
        .doesNotContain("other-bot", "customer");
    assertThat(call("auditor", "GET /v1/budgets", "").body())
        .contains("\"remaining\":\"9980\"")
        .containsIgnoringCase("{\"customer\":\"\\u00e4\"}");
    assertThat(call("auditor", "GET /v1/budgets?after=%00", "").status()).isEqualTo(422);
    refund("bot", "\\u00e4", 1, "");
    assertThat(refund("bot", "\\u00e4", 1, "").get("budget").toString()).contains("\u00e4", "30d");
  }

  @Test
  void aThousandAgentsWaitWithNoThreadEach() throws Exception {
    List<Integer> agents = IntStream.range(0, 1000).boxed().toList();
    Map<Integer, String> agentKeys = new HashMap<>();
    Map<Integer, Long> proposals = new HashMap<>();
    for (int agent : agents) {
      agentKeys.put(
          agent,
          service
              .decider
              .principals()
              .add(
                  "bot-" + agent,
                  Principal.Settings.of(Role.DECIDE).inGroups(List.of("support")),
                  OPERATOR));
      proposals.put(
          agent,
          service
              .decider
              .decide(
                  Caller.named("bot-" + agent),
                  ActionRequest.builder("refund")
                      .params(Map.of("customer", agent, "amount", 300))
                      .build())
              .id());
    }

    List<RawHttpConnection> waiting = new ArrayList<>();
    try {
      for (int agent : agents) {
        waiting.add(
            new RawHttpConnection(service.port)
                .write(
                    DecisionService.call(
                        agentKeys.get(agent),
                        "GET /v1/approvals/" + proposals.get(agent) + "?wait=60",
                        "")));
      }
      Polling.until(
          "all wait, and the threads are free",
          () ->
              service.gauge("boundpermit.requests.active") == 1000
                  && service.gauge("boundpermit.threads.busy") < 10);
      assertThat(refund("bot", "c", 1, "")).containsEntry("decision", "permitted");

      service.decider.markRestored(OPERATOR);
      for (RawHttpConnection line : waiting) {
        assertThat(line.read().body()).contains("\"state\":\"denied\"");
      }
    } finally {
      for (RawHttpConnection line : waiting) {
        line.close();
      }
    }
  }

  private void add(String name, Role role, String group) {
    keys.put(
        name,
        command
            .principals()
            .add(name, Principal.Settings.of(role).inGroups(List.of(group)), OPERATOR));
  }

  @CanIgnoreReturnValue
  private Map<String, Object> refund(String agent, String customer, int amount, String more)
      throws IOException {
    return DecisionService.json(call(agent, "POST /v1/decide", refundBody(customer, amount, more)));
  }

  static String refundBody(String customer, int amount, String more) {
    return "{\"action_type\":\"refund\",\"params\":{\"customer\":\""
        + customer
        + "\",\"amount\":"
        + amount
        + '}'
        + more
        + '}';
  }

  private Reply call(String name, String route, String body) throws IOException {
    return RawHttpConnection.exchange(
        service.port, DecisionService.call(keys.getOrDefault(name, name), route, body));
  }
}
