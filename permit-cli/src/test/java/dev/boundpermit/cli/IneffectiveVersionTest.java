package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Commit 394d8be wrote the sample. Its version in force has a dotted name, an undeclared effect and
 * a pattern with one anchor, and it permitted an amount of 99999.
 */
class IneffectiveVersionTest {
  private static final String VERSION =
      "a547219b0ba4957d195613c97cff70f4685e2493702ce62d1e131fb4ae861246";
  private static final String CORRECTED =
      """
      policies:
        - {action_type: pay, tier: 2, dry_run: false, compensating_command: pay,
           bounds: {numeric: {/amount/value: {max: 200}}}}
      """;

  @TempDir Path folder;
  private Path db;

  @BeforeEach
  void copySample() throws IOException {
    db =
        Files.copy(
            Path.of("src/test/resources/decider-1-ineffective-rules.db"), folder.resolve("old.db"));
  }

  @Test
  void itsHistoryIsReadAndVerified() throws IOException {
    Path snapshot = save("snapshot.json", Run.of("decider", "snapshot", "--db", db).result());
    Path receipt =
        save("receipt.json", Run.of("decider", "receipt", "--db", db, "--json").result());
    assertThat(PolicySet.load(snapshot).version()).isEqualTo(VERSION);

    assertThat(Run.of("decider", "verify-receipt", receipt, snapshot).result())
        .contains("The rule \"pay\" is new: bounds.numeric.");
    assertThat(Run.of("decider", "verify", "--db", db).exit()).isZero();
    assertThat(Run.of("decider", "diff", save("new.yaml", CORRECTED), "--db", db).out())
        .contains("1 of 1 past decisions");
  }

  @Test
  void itDecidesNothingUntilCorrectedPoliciesAreRatified() {
    PolicySet corrected = PolicySet.parse(CORRECTED);
    assertThatThrownBy(() -> Decider.builder().policies(corrected).sqlite(db))
        .hasMessageContainingAll(
            VERSION, "in the policy \"pay\"", "2 more", "ratify corrected policies");
    try (Decider decider = Decider.builder().sqlite(db)) {
      assertThatThrownBy(() -> pay(decider)).hasMessageContaining("ratify corrected policies");
      decider.setKillSwitch(false, "admin");
      decider.versions().ratify(corrected, "admin");
      assertThat(pay(decider).kind()).isEqualTo(Decision.Kind.DENIED);
      assertThatThrownBy(() -> decider.versions().ratify(decider.versions().get(VERSION), "admin"))
          .hasMessageContaining("cannot decide");
    }
  }

  private static Decision pay(Decider decider) {
    return decider.decide(
        Caller.named("agent"),
        ActionRequest.builder("pay").params(Map.of("amount", Map.of("value", 99999))).build());
  }

  private Path save(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
