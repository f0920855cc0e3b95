package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.server.decider.BearerKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("once")
class DeciderRoutesTest {
  private static final String ASK = "{\"action_type\":\"ask\"}";

  @AutoClose private LocalService service;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    service =
        new LocalService(
            folder.resolve("decider.db"),
            """
            policies:
              - {action_type: ask, tier: 3}
              - {action_type: pay, tier: 1, dry_run: false, compensating_command: ask,
                 present_bound: api, bound_permit_action_type: pay/1}
              - {action_type: secret, tier: 3, callers: [finance]}
              - {action_type: tool.read, tier: 1, dry_run: false, read_only: true, tool_definition: '{ "name": "read" }'}
            """);
  }

  private Reply call(String key, String route, String body) throws IOException {
    return RawHttpConnection.exchange(service.port, DecisionService.call(key, route, body));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      '' | POST /v1/decide | {} | 401 | Bearer
      agent-a | POST /v1/decide | {"action_type":"ask","requestId":"1"} | 422 | must be spelled
      agent-a | POST /v1/decide | {"action_type":"ask","idempotency_key":"1"} | 422 | send request_id
      agent-a | POST /v1/decide | {"action_type":"ask","approval_id":2} | 422 | send approval_ref
      agent-a | POST /v1/decide | {"action_type":"ask","dry_run":true} | 422 | only a policy
      agent-c | POST /v1/decide | {} | 403 | role decide
      admin | POST /v1/decide | {} | 403 | role decide
      agent-a | GET /v1/approvals | '' | 403 | role admin
      agent-a | POST /v1/intents/1/release | '' | 403 | role admin
      agent-a | POST /v1/killswitch | {"engaged":true} | 403 | role admin
      agent-a | GET /v1/decide | '' | 405 | takes POST
      '' | GET /v1/nothing | '' | 404 | no such route
      '' | GET /v1/status/0 | '' | 404 | no such status list
      agent-a | POST /v1/decide | { | 422 | not valid JSON
      agent-a | POST /v1/decide | [] | 422 | expected a JSON object
      agent-a | POST /v1/decide | {"action_type":"a","action_type":"b"} | 422 | given twice
      agent-a | POST /v1/decide | {"action_type":"a","params":[]} | 422 | must be an object
      agent-a | POST /v1/decide | {"action_type":"a","params":{"n":1e999}} | 422 | exponent
      agent-a | POST /v1/decide | {"action_type":"\\ud800"} | 422 | lone surrogate
      agent-a | POST /v1/decide | {"action_type":"a","request_id":"1-1-1-1-1"} | 422 | a UUID
      agent-a | POST /v1/decide | {"action_type":"a","presenter_key_thumbprint":"AA"} | 422 | thumbprint
      agent-a | POST /v1/decide | {"action_type":"a","tool_digest":"ab12"} | 422 | sha-256=:BASE64:
      agent-a | POST /v1/decide | {"action_type":"a","toolDigest":"ab12"} | 422 | must be spelled
      admin | GET /v1/policies | '' | 403 | role decide
      agent-a | POST /v1/report | {"intent_audit_id":1,"outcome":"success","request_id":"7"} | 422 | a UUID
      agent-a | POST /v1/report | {"intent_audit_id":1,"outcome":"success","requestId":"7"} | 422 | must be spelled
      agent-a | POST /v1/report | {"intent_audit_id":1,"outcome":"fine"} | 422 | success or
      agent-a | POST /v1/report | {"intent_audit_id":99999999999999999999,"outcome":"success"} | 404 | no pending intent
      admin | POST /v1/approvals/x/grant | '' | 422 | whole number
      admin | POST /v1/approvals/1/approve | '' | 409 | not pending
      '' | GET /v1/approvals/1 | '' | 401 | Bearer
      agent-c | GET /v1/approvals/1 | '' | 403 | role decide or approve or admin or audit
      admin | GET /v1/approvals/1 | '' | 404 | no approval
      admin | GET /v1/approvals/1?wait=-1 | '' | 422 | whole number of seconds
      admin | POST /v1/approvals/1/deny | {"comment":7} | 422 | a string
      admin | POST /v1/approvals/1/cancel | '' | 403 | role decide
      admin | POST /v1/killswitch | {"engaged":"no"} | 422 | true or false
      """)
  void aWrongCallIsToldWhyAndLeavesNoRow(
      String key, String route, String body, int status, String words) throws IOException {
    Reply reply = call(key, route, body);
    assertThat(reply.status()).isEqualTo(status);
    assertThat((String) DecisionService.json(reply).get("detail"))
        .contains(words)
        .doesNotContain("agent-");
    assertThat(service.decider.ledger().checkpoint().count()).isOne();
  }

  @Test
  void anAgentListsItsPoliciesAndCallsAPinnedToolByItsDigest() throws IOException {
    Map<String, Object> listed = DecisionService.json(call("agent-a", "GET /v1/policies", ""));
    assertThat(listed)
        .containsOnlyKeys("caller", "ledger", "policy_version", "policies")
        .containsEntry("caller", service.decider.nameOfKey("agent-a"))
        .containsEntry("policy_version", service.decider.versions().current().version());
    assertThat(JsonWriter.compact(listed.get("policies")))
        .isEqualToIgnoringWhitespace(
            """
            [{"action_type": "ask", "tier": 3, "dry_run": true, "read_only": false, "tool_definition": null, "present_bound": null},
             {"action_type": "pay", "tier": 1, "dry_run": false, "read_only": false, "tool_definition": null, "present_bound": "api"},
             {"action_type": "tool.read", "tier": 1, "dry_run": false, "read_only": true,
              "tool_definition": "{\\"name\\":\\"read\\"}", "present_bound": null}]""");

    String digest = Digests.of("{\"name\":\"read\"}".getBytes(UTF_8));
    String read = "{\"action_type\":\"tool.read\",\"tool_digest\":\"" + digest + "\"}";
    assertThat(DecisionService.json(call("agent-a", "POST /v1/decide", read)))
        .containsEntry("decision", "permitted");
    assertThat(
            DecisionService.json(
                call("agent-a", "POST /v1/decide", "{\"action_type\":\"tool.read\"}")))
        .containsEntry("reason", "tool_changed");
  }

  @Test
  void aPendingActionIsWithheldOnlyWhileTheKillSwitchIsOn() throws IOException {
    String read = pinnedRead(UUID.randomUUID());
    assertThat(decide(read)).containsEntry("decision", "permitted").doesNotContainKey("withheld");
    call("admin", "POST /v1/killswitch", "{\"engaged\":true}");
    assertThat(decide(read)).containsEntry("decision", "pending").containsEntry("withheld", true);
    call("admin", "POST /v1/killswitch", "{\"engaged\":false}");
    assertThat(decide(read)).containsEntry("decision", "pending").doesNotContainKey("withheld");
  }

  @Test
  void aReportThatNamesAnotherRequestIsNotApplied() throws IOException {
    UUID id = UUID.randomUUID();
    String report =
        "{\"intent_audit_id\":"
            + decide(pinnedRead(id)).get("intent_audit_id")
            + ",\"outcome\":\"success\",\"request_id\":\"%s\"}";
    Reply refused = call("agent-a", "POST /v1/report", report.formatted(UUID.randomUUID()));
    assertThat(refused.status()).isEqualTo(404);
    assertThat(refused.body()).contains("another request id");
    String inCapitals = report.formatted(id.toString().toUpperCase(Locale.ROOT));
    assertThat(DecisionService.json(call("agent-a", "POST /v1/report", inCapitals)))
        .containsEntry("decision", "executed");
  }

  private Map<String, Object> decide(String body) throws IOException {
    return DecisionService.json(call("agent-a", "POST /v1/decide", body));
  }

  private static String pinnedRead(UUID id) {
    return JsonWriter.compact(
        Map.of(
            "action_type", "tool.read",
            "request_id", id.toString(),
            "tool_digest", Digests.of("{\"name\":\"read\"}".getBytes(UTF_8))));
  }

  @Test
  void aBodyOfOneMebibyteIsRecordedAndOneByteMoreIsRefused() throws IOException {
    String start = "{\"action_type\":\"ask\",\"params\":{\"a\":\"";
    String full = start + "\u007f".repeat((1 << 20) - start.length() - 3) + "\"}}";
    assertThat(DecisionService.json(call("agent-a", "POST /v1/decide", full)))
        .containsEntry("reason", "bounds");
    String head = DecisionService.call("agent-a", "POST /v1/decide", "");
    assertThat(
            RawHttpConnection.exchange(service.port, head.replace("Length: 0", "Length: 1048577"))
                .status())
        .isEqualTo(413);
    assertThat(
            RawHttpConnection.exchange(
                    service.port,
                    head.replace("Content-Length: 0", "Transfer-Encoding: chunked")
                        + "100001\r\n"
                        + full
                        + " \r\n0\r\n\r\n")
                .status())
        .isEqualTo(413);
    assertThat(
            LedgerVerifier.of(List.of())
                .verify(service.decider.ledger())
                .rows(Assurance.SELF_CONSISTENT))
        .isEqualTo(2);
  }

  @Test
  void aLongListOfProposalsComesInPages() throws IOException {
    for (int i = 0; i < 6; i++) {
      call(
          "agent-a",
          "POST /v1/decide",
          ASK.replace("}", ",\"rationale\":\"" + "x".repeat(1_000_000) + "\"}"));
    }
    assertThat(call("admin", "GET /v1/approvals", "").field("link"))
        .isEqualTo("<approvals?before=3>; rel=\"next\"");
    assertThat(call("admin", "GET /v1/approvals?before=3", "").fields()).doesNotContainKey("link");
  }

  @Test
  void aKeyPastItsRateLimitGets429AndHoldsNobodyElseUp() throws IOException {
    String large = ASK.replace("}", ",\"rationale\":\"" + "\u007f".repeat(1_000_000) + "\"}");
    assertThat(call("agent-a", "POST /v1/decide", large).status()).isEqualTo(200);
    assertThat(call("agent-a", "POST /v1/decide", large).status()).isEqualTo(200);
    Reply refused = call("agent-a", "POST /v1/decide", large);
    assertThat(refused.status()).isEqualTo(429);
    assertThat(Integer.parseInt(refused.field("Retry-After"))).isPositive();
    assertThat(call("agent-b", "POST /v1/decide", ASK).status()).isEqualTo(200);
    assertThat(call("admin", "POST /v1/killswitch", "{\"engaged\":true}").status()).isEqualTo(200);
  }

  @Test
  void aPermitCarriesItsKeysOwnNameUnlessTheKeyIsAGateways() throws IOException {
    assertThat(subjectOfAPermitFor("agent-a")).isEqualTo(service.decider.nameOfKey("agent-a"));
    assertThat(subjectOfAPermitFor(LocalService.GATEWAY)).isEqualTo("ceo");
  }

  private Object subjectOfAPermitFor(String key) throws IOException {
    String body =
        JsonWriter.compact(
            Map.of(
                "action_type", "pay",
                "presented_audience", "api",
                "presenter_id", "ceo",
                "presenter_key_thumbprint", service.key.verificationKey().thumbprint()));
    Object permit = DecisionService.json(call(key, "POST /v1/decide", body)).get("bound_permit");
    return CompactJws.parse((String) permit, JsonLimits.DEFAULT).claims().get("sub");
  }

  @Test
  void aContentEncodingIsNamedIfTheBodyIsNotPlainJson() throws IOException {
    assertThat(withEncoding("gzip", "H4sI").body()).contains("Content-Encoding");
    assertThat(withEncoding("utf-8", ASK).status()).isEqualTo(200);
  }

  private Reply withEncoding(String encoding, String body) throws IOException {
    String call = DecisionService.call("agent-a", "POST /v1/decide", body);
    return RawHttpConnection.exchange(
        service.port, call.replaceFirst("\r\n", "\r\nContent-Encoding: " + encoding + "\r\n"));
  }

  @Test
  void aDatabaseThatFailsIs503() throws IOException {
    service.decider.close();
    assertThat(List.of(call("agent-a", "POST /v1/decide", ASK), call("", "GET /v1/health", "")))
        .allMatch(reply -> reply.status() == 503);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "s3cret | other,s3cret | PERMIT_ADMIN_KEYS, entry 2: the key is in PERMIT_DECIDE_KEYS too",
        "s3cret s3cret2 | a | PERMIT_DECIDE_KEYS, entry 1: keys are separated by commas",
        "s3cret s3cret2 s3cret3 | a | PERMIT_DECIDE_KEYS, entry 1: the presenter's thumbprint"
      })
  void wrongKeysStopTheStartAndAreNotShown(String decide, String admin, String message) {
    assertThatThrownBy(() -> new BearerKeys(decide, admin, key -> "name"))
        .hasMessageStartingWith(message)
        .message()
        .doesNotContain("s3cret");
  }
}
