package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** Limits and quorums, with calls that race on two processes of one database. */
@Tag("load")
@NeedsServers
class PolicyRacesTest {
  private static final List<String> FLAGS =
      List.of("-Xmx192m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
  private static final String POLICIES =
      PrincipalRoutesTest.POLICIES
          + """
            - {action_type: read, tier: 1, dry_run: false, no_undo: a read changes nothing,
               limits: [{name: slots, per: [caller], window: 1h, calls: 120}]}
          """;
  private static final String READ = "{\"action_type\":\"read\"}";

  private record Call(String principal, String route, String body) {}

  private final List<DecisionService> nodes = new ArrayList<>();
  private final Map<String, String> keys = new HashMap<>();
  @TempDir Path folder;

  @AfterEach
  void stop() {
    nodes.forEach(DecisionService::close);
  }

  @Test
  void onSqlite() throws Exception {
    race("decider.db", () -> Decider.builder().sqlite(folder.resolve("decider.db")));
  }

  @Test
  void onPostgres() throws Exception {
    try (PostgresServer server = PostgresServer.started()) {
      PGSimpleDataSource source = new PGSimpleDataSource();
      source.setUrl(server.url());
      race(server.url(), () -> Decider.builder().postgres(source));
    }
  }

  private void race(String database, Supplier<Decider> open) throws Exception {
    Files.writeString(folder.resolve("policies.yaml"), POLICIES);
    nodes.add(DecisionService.ours(folder, FLAGS, "--db", database));
    nodes.add(DecisionService.ours(folder, FLAGS, "--db", database));
    for (DecisionService node : nodes) {
      var unused = node.ready();
    }
    try (Decider decider = open.get()) {
      for (String agent : List.of("bot", "other-bot")) {
        add(decider, agent, Role.DECIDE, "support");
      }
      for (String person : List.of("first", "second", "third")) {
        add(decider, person, Role.APPROVE, "finance");
      }
      forTheLastHundredSlots();
      for (int round = 0; round < 20; round++) {
        forOneApproval(decider, round);
      }
      assertThat(LedgerVerifier.of(List.of()).verify(decider.ledger()).fault()).isEmpty();
    }
  }

  private void forTheLastHundredSlots() throws Exception {
    Call read = new Call("bot", "/v1/decide", READ);
    assertThat(count(atOnce(Collections.nCopies(20, read)), "\"permitted\"")).isEqualTo(20);

    List<Reply> replies = atOnce(Collections.nCopies(1000, read));
    assertThat(count(replies, "\"permitted\"")).isEqualTo(100);
    assertThat(count(replies, "\"rate_exhausted\"")).isEqualTo(900);
    assertThat(count(atOnce(List.of(new Call("other-bot", "/v1/decide", READ))), "\"permitted\""))
        .isOne();
  }

  /** In every other round nobody denies, so that both outcomes are certain to be seen. */
  private void forOneApproval(Decider decider, int round) throws Exception {
    String customer = "customer-" + round;
    long id =
        ((BigInteger)
                DecisionService.json(
                        atOnce(
                                List.of(
                                    new Call(
                                        "bot",
                                        "/v1/decide",
                                        PrincipalRoutesTest.refundBody(customer, 300, ""))))
                            .get(0))
                    .get("approval_id"))
            .longValue();
    Call resume =
        new Call(
            "bot",
            "/v1/decide",
            PrincipalRoutesTest.refundBody(customer, 300, ",\"approval_ref\":" + id));
    List<Call> calls = new ArrayList<>(Collections.nCopies(8, resume));
    for (String person : List.of("first", "second")) {
      calls.addAll(Collections.nCopies(2, new Call(person, "/v1/approvals/" + id + "/grant", "")));
      calls.add(new Call(person, "/v1/approvals/" + id + "/approve", ""));
    }
    if (round % 2 == 0) {
      calls.add(new Call("third", "/v1/approvals/" + id + "/deny", ""));
    }
    Collections.shuffle(calls, new Random(round));

    List<Reply> replies = new ArrayList<>(atOnce(calls));
    replies.addAll(atOnce(List.of(resume, resume)));

    Approval approval = decider.approvals().get(id);
    long permitted = count(replies, "\"decision\":\"permitted\"");
    assertThat(replies).extracting(Reply::status).isSubsetOf(200, 409);
    assertThat(permitted + count(replies, "\"status\":\"denied\"")).isOne();
    assertThat(approval.state())
        .isEqualTo(permitted == 1 ? Approval.State.USED : Approval.State.DENIED);
    assertThat(approval.answers()).extracting(Approval.Answer::by).doesNotHaveDuplicates();
    if (permitted == 1) {
      assertThat(approval.answers())
          .extracting(Approval.Answer::by)
          .containsExactlyInAnyOrder("first", "second");
    }
  }

  private void add(Decider decider, String name, Role role, String group) {
    keys.put(
        name,
        decider
            .principals()
            .add(
                name,
                Principal.Settings.of(role).inGroups(List.of(group)),
                Actor.named("operator")));
  }

  /**
   * Sends all of each request but its last byte, to the two nodes in turn, and then the last bytes.
   */
  private List<Reply> atOnce(List<Call> calls) throws IOException {
    List<RawHttpConnection> lines = new ArrayList<>();
    List<String> requests =
        calls.stream()
            .map(
                call ->
                    DecisionService.call(
                        keys.get(call.principal()), "POST " + call.route(), call.body()))
            .toList();
    try {
      for (String request : requests) {
        lines.add(
            new RawHttpConnection(nodes.get(lines.size() % 2).port())
                .write(request.substring(0, request.length() - 1)));
      }
      for (int i = 0; i < lines.size(); i++) {
        var unused = lines.get(i).write(requests.get(i).substring(requests.get(i).length() - 1));
      }
      List<Reply> replies = new ArrayList<>();
      for (RawHttpConnection line : lines) {
        replies.add(line.read());
      }
      return replies;
    } finally {
      for (RawHttpConnection line : lines) {
        line.close();
      }
    }
  }

  private static long count(List<Reply> replies, String text) {
    return replies.stream().filter(reply -> reply.body().contains(text)).count();
  }
}
