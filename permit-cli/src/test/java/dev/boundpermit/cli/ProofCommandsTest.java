package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProofCommandsTest {
  private static final String MARKUP = "<script>alert(1)</script>\u202E\"'&";
  private static final String NAME = "Jos\u00e9 \ud842\udfb7\u7530 \ud83d\ude42";
  private static final String ORIGIN = "issuer.example/ledger";

  @TempDir Path folder;
  private Path db;
  private Path key;
  private Path pub;
  private Path anchor;

  /** Row 1 is the ratification, 2 and 3 are a payment of one day, and 4 is a denial of the next. */
  @BeforeEach
  void decide() throws IOException {
    SigningKey issuer = SigningKey.generate();
    db = folder.resolve("decider.db");
    key = Files.writeString(folder.resolve("issuer.jwk"), issuer.toPrivateJwk());
    pub = Files.writeString(folder.resolve("issuer.pub.jwk"), issuer.verificationKey().toJwk());
    Decider.Builder settings =
        Decider.builder()
            .key(issuer)
            .policies(
                PolicySet.parse(
                    "policies: [{action_type: pay, tier: 2, dry_run: false, no_undo: final, cost_param: amount, caps: {eur_day: 90}, bounds: {required: [amount], strict_params: false}}]"));
    try (Decider decider = settings.clock(at("2026-03-10T12:00:00Z")).sqlite(db)) {
      ActionRequest request =
          ActionRequest.builder("pay")
              .params(Map.of("amount", 40, MARKUP, "webshop", "to", NAME))
              .rationale("=cmd" + MARKUP)
              .build();
      Caller agent = Caller.named("agent-7");
      decider.report(agent, Report.of(decider.decide(agent, request).id(), Report.Outcome.SUCCESS));
    }
    try (Decider decider = settings.clock(at("2026-03-11T12:00:00Z")).sqlite(db)) {
      decider.decide(Caller.named("agent-8"), ActionRequest.builder(MARKUP).build());
    }
    anchor = saved("anchor.txt", "decider", "anchor", "--db", db, "--key", key, "--origin", ORIGIN);
  }

  private static Clock at(String time) {
    return Clock.fixed(Instant.parse(time), ZoneOffset.UTC);
  }

  private Path saved(String name, Object... arguments) throws IOException {
    return Files.writeString(folder.resolve(name), Run.of(arguments).result());
  }

  private static void assertState(String state, int exit, Run run) {
    assertThat(run.json()).as(run.err()).containsEntry("state", state);
    assertThat(run.exit()).isEqualTo(exit);
  }

  @Test
  void eachStateHasItsExitCode() throws IOException {
    Path proof = saved("proof", "decider", "prove", 2, "--db", db, "--anchor", anchor);
    Path stranger =
        Files.writeString(
            folder.resolve("other.jwk"), SigningKey.generate().verificationKey().toJwk());
    Run.of("decider", "killswitch", "on", "--db", db, "--key", key).result();
    Path newer = saved("newer.txt", "decider", "anchor", "--db", db, "--key", key);
    Path growth =
        saved("growth", "decider", "prove", "--since", anchor, "--db", db, "--anchor", newer);

    assertState("verified", 0, Run.of("proof", "verify", proof, "--key", pub, "--json"));
    assertState("verified", 0, Run.of("proof", "verify", proof, "--anchor", anchor, "--json"));
    assertState("verified", 0, Run.of("proof", "verify", anchor, "--key", pub, "--json"));
    assertState("failed", 1, Run.of("proof", "verify", anchor, "--key", stranger, "--json"));
    assertState("self_consistent", 3, Run.of("proof", "verify", proof, "--json"));
    assertState("failed", 1, Run.of("proof", "verify", proof, "--key", stranger, "--json"));
    assertState("failed", 1, Run.of("proof", "verify", proof, "--root", "00", "--json"));
    assertState("failed", 1, Run.of("proof", "verify", pub, "--json"));
    assertState(
        "absent", 3, Run.of("decider", "prove", 5, "--db", db, "--anchor", anchor, "--json"));
    assertState("verified", 0, Run.of("proof", "verify", growth, "--anchor", anchor, "--json"));
    assertState("absent", 3, Run.of("proof", "verify", growth, "--key", pub, "--json"));
    assertState(
        "verified", 0, Run.of("decider", "verify", "--db", db, "--anchor", newer, "--json"));
    assertThat(growth).hasContent(Run.of("decider", "prove", "--since", 4, "--db", db).result());
  }

  @Test
  void thePageKeepsCallersTextAsTextAndLoadsNothing() throws IOException {
    Path page = folder.resolve("receipt.html");
    for (int row : List.of(4, 2)) {
      Run.of("decider", "page", row, "--db", db, "--out", page, "--key", pub).result();
      assertThat(page)
          .content(UTF_8)
          .contains("Verified", "&lt;script&gt;alert(1)&lt;/script&gt;\\u202e&quot;&#39;&amp;")
          .doesNotContain("<script", "\u202E", "src=", "href=", "url(");
    }
    Path evidence = folder.resolve("evidence.json");
    Path again = folder.resolve("again.html");
    for (int i = 0; i < 2; i++) {
      Run.of("decider", "evidence", 2, "--db", db, "--out", evidence).result();
    }
    Run.of("proof", "verify", evidence, "--key", pub, "--page", again).result();
    assertThat(again)
        .hasSameBinaryContentAs(page)
        .content(UTF_8)
        .contains("40 EUR", "agent-7", NAME);
    Run.of("decider", "page", 2, "--db", db, "--out", key).complains("did not write it");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE boundpermit_ledger SET line = replace(line, 'webshop', 'casino') WHERE seq = 2",
        "UPDATE boundpermit_ledger SET line = 'casino' WHERE seq = 2",
        "UPDATE boundpermit_ledger SET line = replace(line, 'success', 'failure') WHERE seq = 3",
        "UPDATE boundpermit_version SET snapshot = replace(snapshot, '90', '99')",
        "DELETE FROM boundpermit_ledger WHERE seq = 3",
        "DELETE FROM boundpermit_ledger WHERE seq > 1"
      })
  void aPageWhoseCheckFailsShowsTheFailureAndNoValue(String damage) throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + db)) {
      for (String trigger : List.of("ledger_update", "ledger_delete", "version_update")) {
        Sql.on(connection).update("DROP TRIGGER boundpermit_" + trigger);
      }
      Sql.on(connection).update(damage);
    }
    Path page = folder.resolve("receipt.html");

    assertState(
        "failed",
        1,
        Run.of("decider", "page", 2, "--db", db, "--out", page, "--key", pub, "--json"));
    assertThat(page)
        .content(UTF_8)
        .contains("A check has failed")
        .doesNotContain("casino", "webshop", "agent-7", "EUR", "Verified");
    assertThat(Run.of("decider", "evidence", 2, "--db", db).exit()).isOne();
    if (damage.endsWith("= 2") || damage.endsWith("= 3")) {
      Path csv = folder.resolve("ledger.csv");
      assertThat(Run.of("decider", "export", "--db", db, "--out", csv, "--csv").err())
          .contains("broken at row");
      assertThat(csv).doesNotExist();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--caller, agent-7, 2 3",
    "--type, pay, 2 3",
    "--until, 2026-03-10, 1 2 3",
    "--since, 2026-03-11, 4",
    "--since, 2026-03-10T13:00:00+01:00, 1 2 3 4"
  })
  void aSelectionIsNeverTakenForTheWholeLedger(String option, String value, String rows)
      throws IOException {
    Path out = folder.resolve("some.jsonl");
    assertThat(Run.of("decider", "export", "--db", db, "--out", out, option, value).result())
        .contains("a selection");

    assertThat(
            Files.readAllLines(out).stream()
                .skip(1)
                .map(line -> line.replaceFirst(".*\"seq\":(\\d+).*", "$1")))
        .containsExactly(rows.split(" "));
    Run check = Run.of("decider", "verify", out, "--key", pub);
    assertThat(check.out()).contains("a selection of rows");
    assertThat(check.exit()).isOne();
  }

  @Test
  void csvHasTheCostAndNoFormula() throws IOException {
    Path out = folder.resolve("ledger.csv");
    Run.of("decider", "export", "--db", db, "--out", out, "--csv", "--caller", "agent-7").result();

    assertThat(Files.readAllLines(out))
        .hasSize(3)
        .last()
        .asString()
        .startsWith("3,\"2026-03-10 12:00:00\",exec_result,2,agent-7,pay,success,");
    assertThat(out)
        .content(UTF_8)
        .contains(
            ",permitted,passed,",
            NAME,
            ",40,EUR,",
            ",\"'=cmd",
            "\"{\"\"caller\"\":\"\"agent-7\"\"}\"\r\n");
    Run.of("decider", "verify", out).complains("is CSV");
    Run.of("decider", "export", "--db", db, "--out", out, "--since", "01/02/2027")
        .complains("--since takes a day");
  }
}
