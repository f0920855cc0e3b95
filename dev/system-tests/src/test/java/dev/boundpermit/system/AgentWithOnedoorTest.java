package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.DeciderClient;
import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.Tool;
import dev.boundpermit.agent.ToolCall;
import dev.boundpermit.agent.ToolResult;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RawHttpConnection;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** The routine, with onedoor's service as its decider. */
@Tag("once")
@EnabledIfEnvironmentVariable(named = "ONEDOOR_PYTHON", matches = ".+")
class AgentWithOnedoorTest {
  private static final String POLICIES =
      """
      policies:
        - {action_type: send, tier: 1, dry_run: false, compensating_command: send}
        - {action_type: wire, tier: 3, dry_run: false}
        - {action_type: bound, tier: 1, dry_run: false, compensating_command: send, present_bound: "https://payments.example"}
        - {action_type: look, tier: 0}
      """;

  @Test
  void itActsOnlyOnWhatOnedoorPermitsForItself(@TempDir Path folder) throws Exception {
    Files.writeString(folder.resolve("policies.yaml"), POLICIES);
    AtomicInteger runs = new AtomicInteger();
    Tool tool = () -> ToolResult.success("run " + runs.incrementAndGet());
    try (DecisionService onedoor =
            DecisionService.onedoor(folder, System.getenv("ONEDOOR_PYTHON"));
        LossyLink link = new LossyLink(onedoor.ready(), 0, 1);
        Agent agent =
            Agent.builder()
                .decider(
                    DeciderClient.http(
                        URI.create("http://127.0.0.1:" + link.port()), DecisionService.AGENT))
                .journalInMemory()
                .build()) {
      Function<String, Outcome> call = type -> agent.run(ToolCall.builder(type).build(), tool);
      assertThat(call.apply("send").result()).contains("run 1");
      assertThat(call.apply("bound").reason()).isEqualTo("present_bound");
      assertThat(call.apply("look").message()).contains("tier 0");

      long approval = call.apply("wire").approvalId().orElseThrow();
      assertThat(ask(onedoor, "POST /v1/approvals/" + approval + "/grant")).contains("approved");
      assertThat(call.apply("wire").result()).contains("run 2");

      // onedoor answers "executed" to the repeat of a permitted request, which must not be
      // believed.
      link.lossRate = 1;
      CompletableFuture<Outcome> lost = CompletableFuture.supplyAsync(() -> call.apply("send"));
      Polling.until("an answer is lost", () -> link.dropped.get() > 0);
      link.lossRate = 0;
      assertThat(lost.get().kind()).isEqualTo(Outcome.Kind.NOT_DONE);
      assertThat(runs).hasValue(2);
      assertThat(agent.run(ToolCall.builder("send").idempotencyKey("a").build(), tool).result())
          .contains("run 3");
      assertThat(ask(onedoor, "GET /v1/health")).contains("\"pending_intents\":0");
    }
  }

  private static String ask(DecisionService onedoor, String route) throws IOException {
    String call = DecisionService.call(DecisionService.ADMIN, route, "");
    return RawHttpConnection.exchange(onedoor.port(), call).body();
  }
}
