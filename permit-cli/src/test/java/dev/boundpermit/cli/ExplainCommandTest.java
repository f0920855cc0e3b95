package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.decider.DecideBody;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExplainCommandTest {
  private static final Path REFUNDS = Path.of("src/test/resources/refunds.yaml");
  private static final String REFUND =
      "{\"action_type\": \"payments.refund\", \"params\": {\"customer\": \"c-1\", \"amount\": {\"value\": 20, \"currency\": \"USD\"}}}";

  @TempDir Path folder;

  @Test
  void aFileAloneTakesTheCallersGroups() {
    assertThat(explain(REFUND, "--policies", REFUNDS).result())
        .endsWith(
            "DECIDED  callers      \"agent\" is not among the policy's callers\nThe answer would be denied, with the reason caller_not_allowed.\n");
    assertThat(
            explain(
                    '\uFEFF' + REFUND + "\r\n",
                    "--policies",
                    REFUNDS,
                    "--group",
                    "support",
                    "--json")
                .json())
        .containsEntry("decision", "permitted")
        .containsEntry("decided_by", null);
  }

  @Test
  void itSaysWhichParameterAddedWhichEffectAndTakesATime() throws IOException {
    Path policies =
        Files.writeString(
            folder.resolve("p.yaml"),
            """
            policies:
              - {action_type: pay, tier: 1, dry_run: false, dry_run_until: "2031-01-01T00:00:00Z", no_undo: final,
                 bounds: {required: [to]}, param_effects: [{param: to, pattern: "ext-.*", add_effects: [outside]}],
                 present_bound: api, bound_permit_action_type: pay}
            effects: {outside: {min_tier: 3}}
            """);
    String request =
        "{\"action_type\": \"pay\", \"params\": {\"to\": \"ext-1\"}, \"presented_audience\": \"api\", \"presenter_key_thumbprint\": \""
            + SigningKey.generate().verificationKey().thumbprint()
            + "\"}";
    assertThat(explain(request, "--policies", policies).result())
        .contains(
            "the parameter \"to\" matches, so it adds \"outside\"",
            "the effect \"outside\" raises the action to tier 3",
            "DECIDED  approval     an effect raises");
    String inside = request.replace("ext-", "");
    assertThat(explain(inside, "--policies", policies, "--now", "2030-12-31T23:59:59Z").result())
        .contains("does not match, so it does not add \"outside\"", "would be dry_run");
    assertThat(explain(inside, "--policies", policies, "--now", "2031-01-01T00:00:00Z").result())
        .contains("no cap or limit applies", "would be permitted");
  }

  @Test
  void aDatabaseGivesItsCountersAndIsNotChanged() throws IOException {
    Path db = folder.resolve("decider.db");
    try (Decider decider =
        Decider.builder().policies(PolicySet.load(REFUNDS)).key(SigningKey.generate()).sqlite(db)) {
      var unusedKey =
          decider
              .principals()
              .add(
                  "bot",
                  Principal.Settings.of(Role.DECIDE).inGroups(List.of("support")),
                  Actor.named("ada"));
      for (int i = 0; i < 3; i++) {
        assertThat(
                decider
                    .decide(Caller.named("bot"), DecideBody.parse(REFUND.getBytes(UTF_8)))
                    .kind())
            .isEqualTo(Decision.Kind.PERMITTED);
      }
    }
    byte[] before = Files.readAllBytes(db);
    assertThat(explain(REFUND, "--db", db, "--caller", "bot").result())
        .contains("has 9940 of 10000 USD left", "has 0 of 3 calls left", "rate_exhausted");
    assertThat(explain(REFUND, "--db", db, "--caller", "bot", "--json").out())
        .contains("\"consumed\":\"3\"");
    assertThat(explain(REFUND, "--db", db, "--caller", "bto").err())
        .contains("\"bto\" is not a principal");
    assertThat(db).hasBinaryContent(before);
  }

  @Test
  void aDatabaseOfTheReleaseIsNotMigrated() throws IOException {
    Path released = Path.of("../permit-decider/src/test/resources/decider-1.db");
    Path db = Files.copy(released, folder.resolve("old.db"));
    assertThat(
            explain(
                    "{\"action_type\": \"pay\", \"params\": {\"amount\": 1}}",
                    "--db",
                    db,
                    "--caller",
                    "agent")
                .out())
        .contains("a policy declares \"pay\"", "The answer would be");
    assertThat(db).hasSameBinaryContentAs(released);
  }

  @Test
  void aWrongCallNamesItsCause() {
    explain(REFUND).complains("--policies", "--db");
    explain(REFUND, "--db", "x.db", "--policies", REFUNDS).complains("either");
    explain(REFUND, "--db", "x.db").complains("--caller");
    explain(REFUND, "--db", "x.db", "--caller", "a", "--now", "1").complains("go with --policies");
    explain(REFUND, "--db", folder.resolve("x.db"), "--caller", "a").complains("no such database");
    explain(REFUND.replace("action_type", "actionType"), "--policies", REFUNDS)
        .complains("standard input", "must be spelled");
  }

  private static Run explain(String request, Object... options) {
    return Run.withInput(
        request, Stream.concat(Stream.of("decider", "explain", "-"), Stream.of(options)).toArray());
  }
}
