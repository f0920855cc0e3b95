package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.RawHttpConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node that starts after a ratification, which has made a payment need an approval. */
@NeedsServers
@Tag("once")
class DeciderRestartTest {
  private static final String FIRST = "policies: [{action_type: pay, tier: 0, dry_run: false}]";
  private static final String RATIFIED = FIRST.replace("0", "3");

  @TempDir Path folder;

  @BeforeEach
  void ratify() throws IOException {
    Files.writeString(folder.resolve("first.yaml"), FIRST);
    Files.writeString(folder.resolve("edited.yaml"), FIRST.replace("pay", "refund"));
    try (Decider decider =
        Decider.builder().policies(PolicySet.parse(FIRST)).sqlite(folder.resolve("decider.db"))) {
      var unused = decider.versions().ratify(PolicySet.parse(RATIFIED), "admin");
    }
  }

  @ParameterizedTest
  @CsvSource({"'', false", "--policies first.yaml, true"})
  void itDecidesByTheVersionInForce(String option, boolean warns) throws IOException {
    try (WatchedServer node =
        WatchedServer.start(folder, "decider serve --db decider.db " + option)) {
      String call =
          DecisionService.call(
              DecisionService.AGENT, "POST /v1/decide", "{\"action_type\":\"pay\",\"params\":{}}");
      assertThat(DecisionService.json(RawHttpConnection.exchange(node.port(), call)))
          .containsEntry("decision", "proposed");
      assertThat(node.process().output().contains("first.yaml is NOT IN FORCE")).isEqualTo(warns);
      assertThat(node.get("/readyz").body().contains("\"warnings\":{\"policy-file\":"))
          .isEqualTo(warns);
    }
    try (Decider decider = Decider.builder().sqlite(folder.resolve("decider.db"))) {
      assertThat(decider.versions().receipts()).hasSize(2);
    }
  }

  @Test
  void aFileThatWasNeverRatifiedIsRefused() throws IOException {
    assertThat(refusal("--db decider.db --policies edited.yaml"))
        .contains("leave out --policies", "permit decider ratify edited.yaml --db decider.db");
  }

  @Test
  void withNoFileNoDatabaseIsCreated() throws IOException {
    assertThat(refusal("--db mistyped.db")).contains("mistyped.db", "needs --policies");
    assertThat(folder.resolve("mistyped.db")).doesNotExist();
  }

  private String refusal(String options) throws IOException {
    try (ChildProcess node = WatchedServer.permit(folder, "decider serve --port 0 " + options)) {
      assertThat(node.exitCode()).isEqualTo(2);
      return node.output();
    }
  }
}
