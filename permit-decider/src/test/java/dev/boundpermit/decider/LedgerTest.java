package dev.boundpermit.decider;

import static dev.boundpermit.decider.Office.refuses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.decision.DecisionCheck;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.sql.Sql;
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
  @AutoClose private final Office office = new Office(Office.POLICIES);
  private final Path export = office.folder.resolve("ledger.jsonl");
  private final LedgerVerifier outside = LedgerVerifier.of(List.of(office.key.verificationKey()));
  private final LedgerVerifier alone = LedgerVerifier.of(List.of());

  @Test
  void everyReferenceIsInTheExportWhichIsAlsoAnAuditChain() throws IOException {
    List<Decision> decisions =
        List.of(
            office.pay(1),
            office.pay(99),
            office.decide(
                office
                    .request(1)
                    .rationale("\u00fc\ud83d\ude00\u007f\0")
                    .params(
                        Map.of(
                            "amount",
                            new BigDecimal("0.1000000000000000000001"),
                            "big",
                            "\u007f".repeat(100_000)))));
    assertThat(office.decider.ledger().export(export)).isEqualTo(4);
    for (Decision decision : decisions) {
      DecisionCheck check = DecisionCheck.of(decision.reference().orElseThrow(), export);
      assertThat(check.answer()).isEqualTo(DecisionCheck.Answer.MATCHES);
      assertThat(check.hadChecksum()).isTrue();
    }
    assertThat(AuditVerifier.of(office.key.verificationKey()).verify(export).ok()).isTrue();
    assertThatThrownBy(() -> office.decider.ledger().export(office.file()))
        .hasMessageContaining("no earlier export");
  }

  @Test
  void aCheckSaysWhatItRestsOn() {
    try (Decider unsigned =
            Decider.builder()
                .policies(PolicySet.parse(Office.POLICIES))
                .sqlite(office.folder.resolve("other.db"));
        Decider signed = office.node().sqlite(office.folder.resolve("other.db"))) {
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
    assertThat(alone.verify(office.decider.ledger()).assurance())
        .isEqualTo(Assurance.SELF_CONSISTENT);
    assertThat(
            LedgerVerifier.of(List.of(office.presenter.verificationKey()))
                .verify(office.decider.ledger())
                .assurance())
        .isEqualTo(Assurance.SELF_CONSISTENT);
    assertThat(outside.verify(office.decider.ledger()).assurance()).isEqualTo(Assurance.VERIFIED);
  }

  @Test
  void aLedgerThatBeganUnsignedIsVerifiedAgainstTheHashOfItsUnsignedStart() {
    Path file = office.folder.resolve("other.db");
    Decider.builder().policies(PolicySet.parse(Office.POLICIES)).sqlite(file).close();
    try (Decider signed = office.node().sqlite(file);
        Decider stranger = office.node().key(office.presenter).sqlite(file)) {
      signed.setKillSwitch(true, "admin");
      LedgerVerifier knowing =
          outside.unsignedUntil(outside.verify(signed.ledger()).lastUnsigned().orElseThrow());
      assertThat(knowing.verify(signed.ledger()).assurance()).isEqualTo(Assurance.VERIFIED);
      assertThat(knowing.verify(office.decider.ledger()).fault().orElseThrow())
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
                            office.report(
                                office.decide(ActionRequest.builder("undo")),
                                Report.Outcome.NOT_ATTEMPTED)));
    do {
      office.assertConsistent();
    } while (!writing.isDone());
    writing.join();
  }

  @Test
  void tamperingIsFoundAtItsRow() throws IOException {
    office.pay(11);
    office.pay(22);
    office.decider.ledger().export(export);
    List<String> rows = Files.readAllLines(export);
    LedgerVerifier strict = outside.against(List.of(office.decider.ledger().checkpoint()));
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
    try (Office rewritten = new Office(Office.POLICIES)) {
      IntStream.range(0, 3).forEach(rewritten::pay);
      assertThat(strict.verify(rewritten.decider.ledger()).fault().orElseThrow())
          .contains("row 3", "checkpoint's head");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"UPDATE %s SET seq = 9", "DELETE FROM %s", "REPLACE INTO %1$s SELECT * FROM %1$s"})
  void theDatabaseForbidsAChange(String statement) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + office.file())) {
      for (String table : List.of("boundpermit_ledger", "boundpermit_version")) {
        assertThatThrownBy(() -> Sql.on(connection).update(statement.formatted(table)))
            .hasMessageContaining("append-only");
      }
    }
  }

  @Test
  void aLaterFormatIsRefusedEvenByANodeThatIsRunning() {
    office.decider.books.write(
        book -> book.change("UPDATE boundpermit_decider SET format_version = 3"));
    refuses(DeciderException.Kind.UNAVAILABLE, "format version 3", () -> office.pay(1));
    refuses(
        DeciderException.Kind.UNAVAILABLE,
        "format version 3",
        () -> office.node().sqlite(office.file()).close());
  }

  /** The sample has 40 EUR pending as row 2, 30 settled, and a granted proposal as row 5. */
  @Test
  void aDatabaseOfVersion1Opens() throws IOException {
    Path file =
        Files.copy(Path.of("src/test/resources/decider-1.db"), office.folder.resolve("old.db"));
    try (Decider old = office.node().sqlite(file)) {
      assertThat(alone.verify(old.ledger()).rows(Assurance.SELF_CONSISTENT)).isEqualTo(6);
      assertThat(
              old.decide(
                      Office.AGENT,
                      office
                          .request(40)
                          .params(Map.of("amount", 40, "to", "ext-1"))
                          .approval(5)
                          .build())
                  .budget()
                  .orElseThrow()
                  .consumed())
          .isEqualByComparingTo("70");
      assertThat(old.report(Office.AGENT, Report.of(2, Report.Outcome.SUCCESS)).kind())
          .isEqualTo(Decision.Kind.EXECUTED);
    }
  }

  @Test
  void aStrangersCheckpointDoesNotPassForTheKeyHolders() throws IOException {
    try (Office stranger = new Office(Office.POLICIES)) {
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
    PolicySet lax = PolicySet.parse(Office.POLICIES.replace("100.00", "900"));
    office.decider.books.write(
        book ->
            book.change(
                "INSERT INTO boundpermit_version VALUES (99, ?, ?)",
                lax.version(),
                lax.snapshot()));
    office.pay(1);
    assertThat(outside.verify(office.decider.ledger()).fault().orElseThrow())
        .contains("row 2", "not the last one ratified");
  }

  @Test
  void aCheckpointDoesNotVouchForAStrangersRow() {
    try (Decider stranger = office.node().key(office.presenter).sqlite(office.file())) {
      stranger.setKillSwitch(false, "admin");
    }
    Ledger ledger = office.decider.ledger();
    LedgerReport report = outside.against(List.of(ledger.checkpoint())).verify(ledger);
    assertThat(report.assurance()).isEqualTo(Assurance.SELF_CONSISTENT);
    assertThat(report.rows(Assurance.VERIFIED)).isOne();
    assertThat(report.checkpointed()).isEqualTo(2);
  }

  @Test
  void anUnsignedRowAfterASignedOneFails() throws IOException {
    office.decider.ledger().export(export);
    UnsealedRecord forged = new UnsealedRecord(Map.of("format", Row.FORMAT, "kind", "approval"));
    Files.writeString(
        export,
        forged.after(office.decider.books.read(Book::head)).line(),
        StandardOpenOption.APPEND);
    assertThat(alone.verify(export).fault().orElseThrow()).startsWith("row 2: it has no signature");
  }
}
