package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test starts with approval 2 pending. */
@Tag("once")
class DeciderApprovalRoutesTest {
  private static final String RESUME = "{\"action_type\":\"ask\",\"approval_ref\":2}";
  private static final int MOST_WAITING = 1024;

  private final List<RawHttpConnection> waiting = new ArrayList<>();
  @AutoClose private LocalService service;
  @TempDir Path folder;

  @BeforeEach
  void propose() throws Exception {
    service =
        new LocalService(
            folder.resolve("decider.db"),
            "policies: [{action_type: ask, tier: 3, dry_run: false}]");
    call("agent-a", "POST /v1/decide", "{\"action_type\":\"ask\"}");
  }

  @AfterEach
  void hangUp() throws IOException {
    for (RawHttpConnection line : waiting) {
      line.close();
    }
  }

  private Reply call(String key, String route, String body) throws IOException {
    return RawHttpConnection.exchange(service.port, DecisionService.call(key, route, body));
  }

  private Map<String, Object> json(String key, String route, String body) throws IOException {
    return DecisionService.json(call(key, route, body));
  }

  /** Fills the key's places. The one call too many is refused, which shows that the others wait. */
  private void waitWithEveryPlace() throws IOException {
    for (int i = 0; i <= MOST_WAITING; i++) {
      waiting.add(
          new RawHttpConnection(service.port)
              .write(DecisionService.call("agent-a", "GET /v1/approvals/2?wait=600", "")));
    }
    Polling.until(
        "one call is refused",
        () -> {
          for (RawHttpConnection line : waiting) {
            if (line.hasReply()) {
              assertThat(line.read().status()).isEqualTo(429);
              line.close();
              return waiting.remove(line);
            }
          }
          return false;
        });
  }

  @Test
  void aGrantIsTakenBackAndTheProposerReadsWhy() throws IOException {
    assertThat(json("agent-a", "POST /v1/decide", RESUME))
        .containsEntry("approval_id", BigInteger.TWO);
    assertThat(call("admin", "POST /v1/approvals/2/grant", "null").status()).isEqualTo(200);
    assertThat(call("admin", "POST /v1/approvals/2/deny", "{\"comment\":\"Not today.\"}").status())
        .isEqualTo(200);
    assertThat(call("agent-a", "GET /v1/approvals/2?wait=60", "").body())
        .contains("\"state\":\"denied\"", "\"answer\":\"granted\"", "\"comment\":\"Not today.\"");
    assertThat(json("agent-a", "POST /v1/decide", RESUME))
        .containsEntry("decision", "denied")
        .containsEntry("reason", "approval_denied")
        .containsEntry("detail", "Not today.");
  }

  @Test
  void onlyTheProposerCancelsAndOnlyAdminsAlsoRead() throws IOException {
    assertThat(call("agent-b", "GET /v1/approvals/2?wait=60", "").status()).isEqualTo(404);
    assertThat(call("agent-b", "POST /v1/approvals/2/cancel", "").status()).isEqualTo(404);
    assertThat(json("agent-a", "POST /v1/approvals/2/cancel", ""))
        .containsEntry("status", "cancelled");
    assertThat(json("admin", "GET /v1/approvals/2", "")).containsEntry("state", "cancelled");
    assertThat(call("admin", "POST /v1/approvals/2/grant", "").status()).isEqualTo(409);
  }

  @Test
  void aNewProposalShowsThatTheEarlierOneWasUsed() throws IOException {
    call("admin", "POST /v1/approvals/2/approve", "{\"comment\":\"Once.\"}");
    Object id = json("agent-a", "POST /v1/decide", RESUME).get("approval_id");
    Map<String, Object> earlier =
        StrictJson.asObject(json("admin", "GET /v1/approvals/" + id, "").get("earlier"));
    assertThat(earlier).containsEntry("id", BigInteger.TWO).containsEntry("state", "used");
    assertThat(StrictJson.asObject(earlier.get("used_by"))).containsEntry("decision", "pending");
  }

  @Test
  void aWaitThatRunsOutSaysPending() throws IOException {
    assertThat(json("agent-a", "GET /v1/approvals/2?wait=1", "")).containsEntry("state", "pending");
  }

  @Test
  void waitingCallsHoldNothingUpAndSeeAnotherNodesAnswer() throws IOException {
    waitWithEveryPlace();
    assertThat(json("admin", "POST /v1/killswitch", "{\"engaged\":true}"))
        .containsEntry("kill_switch", true);
    try (Decider other = Decider.builder().key(service.key).sqlite(folder.resolve("decider.db"))) {
      other.approvals().grant(2, "ada");
    }
    for (RawHttpConnection line : waiting) {
      assertThat(DecisionService.json(line.read())).containsEntry("state", "granted");
    }
  }

  /** There are twice as many as Jetty has threads. */
  @Test
  void callsWhoseBodiesNeverArriveDoNotHoldTheKillSwitchUp() throws IOException {
    String head =
        DecisionService.call("agent-a", "POST /v1/decide", "").replace("Length: 0", "Length: 9");
    for (int i = 0; i < 400; i++) {
      waiting.add(new RawHttpConnection(service.port).write(head));
    }
    assertThat(json("admin", "POST /v1/killswitch", "{\"engaged\":true}"))
        .containsEntry("kill_switch", true);
    for (RawHttpConnection stalled : waiting) {
      assertThat(stalled.hasReply()).as("it gave its thread up by timing out").isFalse();
    }
  }

  @Test
  void stoppingAnswersThoseWhoWait() throws IOException {
    waitWithEveryPlace();
    service.close();
    assertThat(waiting.get(0).read().status()).isEqualTo(503);
  }
}
