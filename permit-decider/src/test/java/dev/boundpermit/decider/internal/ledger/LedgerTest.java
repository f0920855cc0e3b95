package dev.boundpermit.decider.internal.ledger;

import static dev.boundpermit.decider.DeciderFixture.refuses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.decision.DecisionCheck;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Ledger;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerTest {
  @AutoClose private final DeciderFixture fixture = new DeciderFixture(DeciderFixture.POLICIES);
  private final Path export = fixture.folder.resolve("ledger.jsonl");
  private final LedgerVerifier outside = LedgerVerifier.of(List.of(fixture.key.verificationKey()));
  private final LedgerVerifier alone = LedgerVerifier.of(List.of());

  @Test
  void everyReferenceIsInTheExportWhichIsAlsoAnAuditChain() throws IOException {
    List<Decision> decisions =
        List.of(
            fixture.pay(1),
            fixture.pay(99),
            fixture.decide(
                fixture
                    .request(1)
                    .rationale("\u00fc\ud83d\ude00\u007f\0")
                    .params(
                        Map.of(
                            "amount",
                            new BigDecimal("0.1000000000000000000001"),
                            "big",
                            "\u007f".repeat(100_000)))));
    assertThat(fixture.decider.ledger().export(export)).isEqualTo(4);
    for (Decision decision : decisions) {
      DecisionCheck check = DecisionCheck.of(decision.reference().orElseThrow(), export);
      assertThat(check.answer()).isEqualTo(DecisionCheck.Answer.MATCHES);
      assertThat(check.hadChecksum()).isTrue();
    }
    assertThat(AuditVerifier.of(fixture.key.verificationKey()).verify(export).ok()).isTrue();
    assertThatThrownBy(() -> fixture.decider.ledger().export(fixture.file()))
        .hasMessageContaining("no earlier export");
  }

  @Test
  void aCheckReportsItsLevelOfAssurance() {
    try (Decider unsigned =
            Decider.builder()
                .policies(PolicySet.parse(DeciderFixture.POLICIES))
                .sqlite(fixture.folder.resolve("other.db"));
        Decider signed = fixture.node().sqlite(fixture.folder.resolve("other.db"))) {
      assertThat(outside.verify(unsigned.ledger()).assurance()).isEqualTo(Assurance.ABSENT);
      signed.setKillSwitch(true, "admin");
      assertThat(outside.verify(signed.ledger()).rows(Assurance.VERIFIED)).isOne();
      assertThat(outside.verify(signed.ledger()).assurance()).isEqualTo(Assurance.ABSENT);
      assertThat(
              alone
                  .against(List.of(signed.ledger().checkpoint()))
                  .verify(signed.ledger())
                  .rows(Assurance.VERIFIED))
          .isEqualTo(2);
      refuses(
          DeciderException.Kind.CONFLICT,
          "is signed",
          () -> unsigned.setKillSwitch(false, "admin"));
    }
    assertThat(alone.verify(fixture.decider.ledger()).assurance())
        .isEqualTo(Assurance.SELF_CONSISTENT);
    assertThat(
            LedgerVerifier.of(List.of(fixture.presenter.verificationKey()))
                .verify(fixture.decider.ledger())
                .assurance())
        .isEqualTo(Assurance.SELF_CONSISTENT);
    assertThat(outside.verify(fixture.decider.ledger()).assurance()).isEqualTo(Assurance.VERIFIED);
  }

  @Test
  void aLedgerThatBeganUnsignedIsVerifiedAgainstTheHashOfItsUnsignedStart() {
    Path file = fixture.folder.resolve("other.db");
    Decider.builder().policies(PolicySet.parse(DeciderFixture.POLICIES)).sqlite(file).close();
    try (Decider signed = fixture.node().sqlite(file);
        Decider stranger = fixture.node().key(fixture.presenter).sqlite(file)) {
      signed.setKillSwitch(true, "admin");
      LedgerVerifier knowing =
          outside.unsignedUntil(outside.verify(signed.ledger()).lastUnsigned().orElseThrow());
      assertThat(knowing.verify(signed.ledger()).assurance()).isEqualTo(Assurance.VERIFIED);
      assertThat(knowing.verify(fixture.decider.ledger()).fault().orElseThrow())
          .contains("no unsigned row");
      stranger.setKillSwitch(false, "admin");
      assertThat(knowing.verify(signed.ledger()).assurance()).isEqualTo(Assurance.SELF_CONSISTENT);
    }
  }

  @Test
  void aDatabaseVerifiesWhileItIsWrittenTo() {
    CompletableFuture<Void> writing =
        CompletableFuture.runAsync(
            () ->
                IntStream.range(0, 400)
                    .forEach(
                        i ->
                            fixture.report(
                                fixture.decide(ActionRequest.builder("undo")),
                                Report.Outcome.NOT_ATTEMPTED)));
    do {
      fixture.assertConsistent();
    } while (!writing.isDone());
    writing.join();
  }

  @Test
  void tamperingIsFoundAtItsRow() throws IOException {
    fixture.pay(11);
    fixture.pay(22);
    fixture.decider.ledger().export(export);
    List<String> rows = Files.readAllLines(export);
    LedgerVerifier strict = outside.against(List.of(fixture.decider.ledger().checkpoint()));
    Map<String, List<String>> forgeries =
        Map.of(
            "row 2: the hash",
                List.of(rows.get(0), rows.get(1).replace(":11}", ":12}"), rows.get(2)),
            "row 2: the seq", List.of(rows.get(0), rows.get(2)),
            "row 2: the signature",
                List.of(
                    rows.get(0), rows.get(1).replaceFirst(",\"sig\":\"[^\"]*\"", ""), rows.get(2)),
            "row 3: the ledger ends", rows.subList(0, 2),
            "row 1: the line is no record", List.of("x"));
    for (Map.Entry<String, List<String>> forgery : forgeries.entrySet()) {
      assertThat(strict.verify(Files.write(export, forgery.getValue())).fault().orElseThrow())
          .startsWith(forgery.getKey());
    }
    assertThat(
            strict
                .verify(Files.writeString(export, '\uFEFF' + String.join("\r\n\r\n", rows)))
                .assurance())
        .isEqualTo(Assurance.VERIFIED);
    try (DeciderFixture rewritten = new DeciderFixture(DeciderFixture.POLICIES)) {
      IntStream.range(0, 3).forEach(rewritten::pay);
      assertThat(strict.verify(rewritten.decider.ledger()).fault().orElseThrow())
          .contains("row 3", "checkpoint's head");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"UPDATE %s SET seq = 9", "DELETE FROM %s", "REPLACE INTO %1$s SELECT * FROM %1$s"})
  void theDatabaseForbidsAChange(String statement) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + fixture.file())) {
      for (String table : List.of("boundpermit_ledger", "boundpermit_version")) {
        assertThatThrownBy(() -> Sql.on(connection).update(statement.formatted(table)))
            .hasMessageContaining("append-only");
      }
    }
  }

  @Test
  void aLaterFormatIsRefusedEvenByANodeThatIsRunning() {
    fixture
        .store()
        .write(
            transaction -> transaction.change("UPDATE boundpermit_decider SET format_version = 5"));
    refuses(DeciderException.Kind.UNAVAILABLE, "format version 5", () -> fixture.pay(1));
    refuses(
        DeciderException.Kind.UNAVAILABLE,
        "format version 5",
        () -> fixture.node().sqlite(fixture.file()).close());
  }

  /** The sample has 40 EUR pending as row 2, 30 settled, and a granted proposal as row 5. */
  @Test
  void aDatabaseOfVersion1Opens() throws IOException {
    Path file =
        Files.copy(Path.of("src/test/resources/decider-1.db"), fixture.folder.resolve("old.db"));
    try (Decider old = fixture.node().sqlite(file)) {
      assertThat(alone.verify(old.ledger()).rows(Assurance.SELF_CONSISTENT)).isEqualTo(6);
      assertThat(
              old.decide(
                      DeciderFixture.AGENT,
                      fixture
                          .request(40)
                          .params(Map.of("amount", 40, "to", "ext-1"))
                          .approval(5)
                          .build())
                  .budget()
                  .orElseThrow()
                  .consumed())
          .isEqualByComparingTo("70");
      assertThat(old.report(DeciderFixture.AGENT, Report.of(2, Report.Outcome.SUCCESS)).kind())
          .isEqualTo(Decision.Kind.EXECUTED);
    }
  }

  @Test
  void aCheckpointSignedByAnUnknownKeyIsRefused() throws IOException {
    try (DeciderFixture stranger = new DeciderFixture(DeciderFixture.POLICIES)) {
      assertThat(
              outside
                  .against(List.of(stranger.decider.ledger().checkpoint()))
                  .verify(stranger.decider.ledger())
                  .fault()
                  .orElseThrow())
          .contains("not signed by any");
    }
  }

  @Test
  void aDecisionUnderRulesThatWereSlippedInFails() {
    PolicySet lax = PolicySet.parse(DeciderFixture.POLICIES.replace("100.00", "900"));
    fixture
        .store()
        .write(
            transaction ->
                transaction.change(
                    "INSERT INTO boundpermit_version VALUES (99, ?, ?)",
                    lax.version(),
                    lax.snapshot()));
    fixture.pay(1);
    assertThat(outside.verify(fixture.decider.ledger()).fault().orElseThrow())
        .contains("row 2", "not the last one ratified");
  }

  @Test
  void aCheckpointDoesNotVerifyARowSignedByAnUnknownKey() {
    try (Decider stranger = fixture.node().key(fixture.presenter).sqlite(fixture.file())) {
      stranger.setKillSwitch(false, "admin");
    }
    Ledger ledger = fixture.decider.ledger();
    LedgerReport report = outside.against(List.of(ledger.checkpoint())).verify(ledger);
    assertThat(report.assurance()).isEqualTo(Assurance.SELF_CONSISTENT);
    assertThat(report.rows(Assurance.VERIFIED)).isOne();
    assertThat(report.checkpointed()).isEqualTo(2);
  }

  @Test
  void anUnsignedRowAfterASignedOneFails() throws IOException {
    fixture.decider.ledger().export(export);
    UnsealedRecord forged =
        new UnsealedRecord(Map.of("format", LedgerRow.FORMAT, "kind", "approval"));
    Files.writeString(
        export,
        forged.after(fixture.store().read(DeciderTransaction::head)).line(),
        StandardOpenOption.APPEND);
    assertThat(alone.verify(export).fault().orElseThrow()).startsWith("row 2: it has no signature");
  }
}
