package dev.boundpermit.agent;

import static dev.boundpermit.agent.Outcome.Kind.DONE;
import static dev.boundpermit.agent.Outcome.Kind.UNKNOWN;
import static dev.boundpermit.agent.Outcome.Kind.WAITING;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Response;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a journal's file keeps, across agents and across time. */
class SharedJournalTest extends AgentFixture {
  @Test
  void agentsThatShareAFileRunAKeyOnce() throws Exception {
    List<Agent> agents = List.of(agent(), agent(), agent());
    List<Callable<Outcome>> calls = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      ToolCall call = call(1).idempotencyKey("key-" + i / 3).build();
      Agent agent = agents.get(i % 3);
      calls.add(() -> agent.run(call, tool));
    }
    for (Future<Outcome> outcome : threads.invokeAll(calls)) {
      assertThat(outcome.get().kind()).isEqualTo(DONE);
    }
    assertThat(runs).hasValue(10);
  }

  @Test
  void anotherScopeSharesNothing() {
    var unused =
        agent().run(call(5).idempotencyKey("a").build(), () -> ToolResult.unknown("timeout"));

    assertThat(
            agent(settings().scope("other")).run(call(5).idempotencyKey("a").build(), tool).kind())
        .isEqualTo(DONE);
  }

  @Test
  void aKeyIsKeptForADayAndDoubtUntilItIsForgotten() throws Exception {
    Agent first = agent();
    var unused = first.run(call(5).idempotencyKey("a").build(), tool);
    unused = first.run(call(6).build(), tool);
    Outcome doubt = first.run(call(7).build(), () -> ToolResult.unknown("timeout"));
    first.close();

    clock.advance(Duration.ofHours(23));
    Agent second = agent();
    until(() -> rows() == 2);
    second.close();

    clock.advance(Duration.ofHours(2));
    Agent third = agent();
    until(() -> rows() == 1);
    assertThat(third.run(call(7).build(), tool).kind()).isEqualTo(UNKNOWN);
    assertThat(unfinished())
        .singleElement()
        .extracting(JournalFile.Call::id, JournalFile.Call::state, JournalFile.Call::params)
        .containsExactly(doubt.callId(), "unknown", "{\"amount\":7}");

    try (JournalFile file = JournalFile.open(journal())) {
      file.forget(doubt.callId());
    }
    assertThat(third.run(call(7).build(), tool).kind()).isEqualTo(DONE);
  }

  @Test
  void anOperatorSettlesDoubtEitherWay() {
    Agent agent = agent();
    Tool lost = () -> ToolResult.unknown("timeout");
    ToolCall keyed = call(7).idempotencyKey("a").build();
    try (JournalFile file = JournalFile.open(journal())) {
      file.settle(agent.run(call(5).build(), lost).callId(), true);
      file.settle(agent.run(call(6).build(), lost).callId(), false);
      file.settle(agent.run(keyed, lost).callId(), false);
    }

    assertThat(unfinished()).isEmpty();
    assertThat(agent.run(call(5).build(), tool).message()).contains("was not run again");
    assertThat(agent.run(keyed, tool).message()).contains("new idempotency key");
    assertThat(agent.run(call(6).build(), tool).result()).contains("run 1");
  }

  @Test
  void anOutcomeThatWasIgnoredOutlastsARestart() {
    Agent first = agent();
    first.notDelivered(first.run(call(5).build(), tool).callId());
    first.close();

    Agent second = agent();
    assertThat(second.run(call(5).build(), tool).result()).contains("run 1");
    assertThat(second.run(call(5).build(), tool).result()).contains("run 2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE permit_calls DROP COLUMN is_owed",
        "DROP INDEX permit_calls_by_key",
        "DROP TABLE permit_calls"
      })
  void otherTablesAreRefusedAtTheStart(String change) throws Exception {
    agent().close();
    try (Connection file = DriverManager.getConnection("jdbc:sqlite:" + journal());
        Statement sql = file.createStatement()) {
      sql.execute(change);
    }

    assertThatThrownBy(this::agent).hasMessageContaining("tables are not those of version 1");
  }

  @Test
  void onlyDoubtCanBeForgotten() {
    Outcome done = agent().run(call(5).idempotencyKey("a").build(), tool);
    try (JournalFile file = JournalFile.open(journal())) {
      assertThatThrownBy(() -> file.forget(done.callId())).hasMessageContaining("not in doubt");
      assertThatThrownBy(() -> file.forget("x")).hasMessageContaining("has no call");
    }
  }

  @Test
  void aFinishedCallKeepsNoneOfItsRequestsFields() throws Exception {
    Agent agent = agent();
    assertThat(agent.send(payment(5, "a")).kind()).isEqualTo(DONE);
    agent.close();

    assertThat(Files.readString(journal(), ISO_8859_1))
        .contains("t-1")
        .doesNotContain("own-secret");
  }

  @Test
  void norDoesOneThatWaitsOrWhosePermitHasExpiredInDoubt() throws Exception {
    api.action = verified -> verified.effectUnknown(Response.json(500, "{}"));
    Agent agent = agent();
    assertThat(agent.send(payment(450, "a")).kind()).isEqualTo(WAITING);
    assertThat(agent.send(payment(5, "b")).kind()).isEqualTo(UNKNOWN);
    clock.advance(Duration.ofMinutes(10));
    assertThat(agent.send(payment(5, "b")).kind()).isEqualTo(UNKNOWN);
    agent.close();

    assertThat(Files.readString(journal(), ISO_8859_1).contains("own-secret")).isFalse();
  }

  @Test
  void aCallThatCouldNotBeReadBackIsNotStored() {
    Map<String, Object> deep = Map.of();
    for (int i = 0; i < 254; i++) {
      deep = Map.of("to", deep);
    }
    ToolCall call = call(5).params(deep).idempotencyKey("a").build();
    Agent agent = agent();

    for (int i = 0; i < 2; i++) {
      assertThat(agent.run(call, tool).reason()).isEqualTo("invalid");
    }
  }

  @Test
  void aLaterVersionIsRefused() throws Exception {
    agent().close();
    try (Connection file = DriverManager.getConnection("jdbc:sqlite:" + journal());
        Statement sql = file.createStatement()) {
      sql.execute("UPDATE permit_calls_version SET version = 2");
    }
    assertThatThrownBy(this::agent).hasMessageContaining("has version 2");
  }

  private int rows() throws SQLException {
    try (Connection file = DriverManager.getConnection("jdbc:sqlite:" + journal());
        Statement sql = file.createStatement();
        ResultSet count = sql.executeQuery("SELECT count(*) FROM permit_calls")) {
      return count.getInt(1);
    }
  }
}
