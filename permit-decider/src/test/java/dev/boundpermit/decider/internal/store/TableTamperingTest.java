package dev.boundpermit.decider.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.ActionExecutor;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Someone who can write to the database, but has no key, changes the tables beside the ledger. */
class TableTamperingTest {
  @AutoClose
  private final DeciderFixture fixture =
      new DeciderFixture(
          DeciderFixture.with(DeciderFixture.STATUS_CHECKED)
              .replace("undo, tier: 1", "undo, tier: 3"));

  private final Decider decider = fixture.decider;
  private final LedgerVerifier verifier = LedgerVerifier.of(List.of(fixture.key.verificationKey()));
  private long pending;
  private long used;

  /** Row 2 is an open intent, and row 3 a released one. */
  @BeforeEach
  void work() {
    fixture.pay(40);
    decider.forceRelease(fixture.pay(10).id(), "ada");
    pending = ask(0).id();
    used = ask(0).id();
    fixture.report(decider.approvals().approve(used, "ada"), Report.Outcome.SUCCESS);
    fixture.assertConsistent();
  }

  private Decision ask(long approval) {
    return fixture.decide(ActionRequest.builder("undo").approval(approval));
  }

  private void sql(String statements) {
    for (String statement : statements.split(";", -1)) {
      DeciderFixture.storeOf(decider).write(transaction -> transaction.change(statement));
    }
  }

  private String faultOfExport() throws IOException {
    Path export = fixture.folder.resolve("ledger.jsonl");
    decider.ledger().export(export);
    return verifier.verify(export).fault().orElseThrow();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      UPDATE boundpermit_counter SET total = '0' WHERE name = 'pay.eur_day' | "pay.eur_day" of "2027-03-10" is "0" in its table, and "40" by the rows
      DELETE FROM boundpermit_counter WHERE name = 'pay.rate' | the counter "pay.rate"
      INSERT INTO boundpermit_counter VALUES ('pay.eur_day', '2027-03-11', '-900') | of "2027-03-11"
      UPDATE boundpermit_decider SET kill_switch = 1 | the kill switch
      UPDATE boundpermit_decider SET zone = 'Pacific/Kiritimati' | the zone
      INSERT INTO boundpermit_version SELECT 99, version, snapshot FROM boundpermit_version | the policy version of row 99
      DROP TRIGGER boundpermit_version_update;UPDATE boundpermit_version SET snapshot = '{}' | the stored snapshot
      UPDATE boundpermit_approval SET granted = 1 | the granted flag of approval 6
      UPDATE boundpermit_approval SET expires_at = expires_at + 1 | the expiry of approval 6
      DELETE FROM boundpermit_approval | of approval 6
      INSERT INTO boundpermit_approval VALUES (7, 1, 1804683600000) | of approval 7
      DROP TRIGGER boundpermit_approval_event_delete;DELETE FROM boundpermit_approval_event WHERE seq = 9 | events does not agree with row 9
      UPDATE boundpermit_intent SET permit = '' | the permit of intent 2
      UPDATE boundpermit_intent SET deadline = deadline + 1 | the deadline of intent 2
      INSERT INTO boundpermit_intent VALUES (3, 9999999999999, '') | of intent 3
      UPDATE boundpermit_status SET revoked = 0 | the revoked flag of intent 3
      DELETE FROM boundpermit_status WHERE seq = 2 | the revoked flag of intent 2
      DELETE FROM boundpermit_request WHERE seq = 2 | about decision 2
      UPDATE boundpermit_request SET fingerprint = 'x' WHERE seq = 2 | about decision 2
      UPDATE boundpermit_request SET release_seq = 0 | about decision 3
      UPDATE boundpermit_request SET result_seq = 0 WHERE seq = 9 | about decision 9
      UPDATE boundpermit_request SET result_seq = 10 WHERE seq = 2 | about decision 2
      UPDATE boundpermit_request SET undo_seq = 999 WHERE seq = 2 | about decision 2
      INSERT INTO boundpermit_request VALUES ('x', 'x', 2, 0, 0, 0) | the number of request ids
      DROP TRIGGER boundpermit_ledger_update;UPDATE boundpermit_ledger SET kind = 'zone' WHERE seq = 4 | the kind of row 4
      """)
  void verifyShowsATableThatDisagreesWithTheRows(String change, String words) {
    sql(change);
    LedgerReport report = verifier.verify(decider.ledger());
    assertThat(report.assurance()).isEqualTo(Assurance.FAILED);
    assertThat(report.fault().orElseThrow()).contains(words);
  }

  @Test
  void noTableGrantsAnApprovalOrBringsOneBack() {
    sql("UPDATE boundpermit_approval SET granted = 1");
    sql(
        "INSERT INTO boundpermit_approval SELECT "
            + used
            + ", 1, expires_at FROM boundpermit_approval");
    assertThatThrownBy(() -> sql("UPDATE boundpermit_approval_event SET approval_seq = " + pending))
        .hasMessageContaining("append-only");
    assertThat(ask(used).kind()).isEqualTo(Decision.Kind.PROPOSED);
    sql("DROP TRIGGER boundpermit_approval_event_update");
    sql("UPDATE boundpermit_approval_event SET approval_seq = " + pending + " WHERE seq = 8");
    assertThat(ask(pending).kind()).isEqualTo(Decision.Kind.PROPOSED);
  }

  @Test
  void blankingAStoredPermitReleasesNothing() {
    sql("UPDATE boundpermit_intent SET permit = ''");
    decider.report(DeciderFixture.AGENT, Report.of(2, Report.Outcome.NOT_ATTEMPTED));
    assertThat(fixture.spent("pay.eur_day")).isEqualByComparingTo("40");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "UPDATE boundpermit_counter SET total = '0' | the counter \"pay.rate\" at \"0\"",
        "UPDATE boundpermit_decider SET zone = 'Pacific/Kiritimati' | in the zone",
        "UPDATE boundpermit_decider SET kill_switch = 1 | kill switch were on"
      })
  void anExportShowsADecisionThatAChangedTableLedTo(String change, String words)
      throws IOException {
    sql(change);
    long id = fixture.pay(1).id();
    assertThat(faultOfExport()).startsWith("row " + id).contains(words);
  }

  @Test
  void andOneThatWentPastTheKillSwitch() throws IOException {
    decider.setKillSwitch(true, "ada");
    sql("UPDATE boundpermit_decider SET kill_switch = 0");
    fixture.pay(1);
    sql("UPDATE boundpermit_decider SET kill_switch = 1");
    assertThat(faultOfExport()).contains("kill switch were off");
  }

  @Test
  void andMoneyThatWasReleasedTwice() throws IOException {
    sql("UPDATE boundpermit_request SET release_seq = 0");
    decider.forceRelease(3, "ada");
    assertThat(faultOfExport()).contains("row 3", "released before");
  }

  @Test
  void andMoneyThatWasReleasedAfterASuccess() throws IOException {
    decider.report(DeciderFixture.AGENT, Report.of(2, Report.Outcome.SUCCESS));
    sql("UPDATE boundpermit_request SET result_seq = 0 WHERE seq = 2");
    decider.forceRelease(2, "ada");
    assertThat(verifier.verify(decider.ledger()).assurance()).isEqualTo(Assurance.FAILED);
    assertThat(faultOfExport()).contains("row 2", "reported as a success");
  }

  @Test
  void andAnActionThatWasUndoneTwice() throws IOException {
    try (DeciderFixture other = new DeciderFixture(DeciderFixture.POLICIES)) {
      ActionExecutor executor =
          ActionExecutor.of(other.decider, Duration.ofMinutes(1)).with("undo", request -> Map.of());
      long done =
          executor.execute(DeciderFixture.AGENT, ActionRequest.builder("undo").build()).id();
      executor.undo(DeciderFixture.AGENT, done);
      other.assertConsistent();
      other
          .store()
          .write(transaction -> transaction.change("UPDATE boundpermit_request SET undo_seq = 0"));
      executor.undo(DeciderFixture.AGENT, done);
      assertThat(LedgerVerifier.of(List.of()).verify(other.decider.ledger()).fault().orElseThrow())
          .contains("undoes row " + done);
    }
  }

  @Test
  void anAmountThatWouldTakeHoursToAddUpFailsItsRow() throws IOException {
    Map<String, Object> hold =
        Map.of("name", "pay.eur_day", "period", "2027-03-10", "eur", "1e99999999");
    DeciderFixture.storeOf(decider)
        .write(
            transaction ->
                transaction.append(
                    LedgerRow.Kind.RESERVATION_RELEASED,
                    JsonValues.members("parent_id", 2, "released", List.of(hold))));
    assertThat(faultOfExport()).contains("no sign or exponent");
  }

  /** The first release wrote such rows, with its own key, when the granted flag was changed. */
  @ParameterizedTest
  @ValueSource(strings = {"pending", "used", "none", "denied", "expired", "another action"})
  void andAPermissionThatNoEarlierGrantCovers(String approval) throws IOException {
    Map<String, Object> row =
        new HashMap<>(
            DeciderFixture.storeOf(decider).read(transaction -> transaction.row(9)).members());
    row.keySet().removeAll(Set.of("seq", "prevHash", "hash", "sig"));
    row.putAll(
        JsonValues.members(
            "resumes_audit_id",
            approval.equals("none") ? null : approval.equals("used") ? used : pending));
    if (!Set.of("pending", "used", "none").contains(approval)) {
      decider.approvals().grant(pending, "ada");
    }
    switch (approval) {
      case "denied" -> decider.approvals().deny(pending, "bob");
      case "expired" -> fixture.now = fixture.now.plusSeconds(3600);
      case "another action" -> row.put("params_json", "{\"amount\":900}");
      default -> {}
    }
    long seq =
        DeciderFixture.storeOf(decider)
            .write(transaction -> transaction.append(LedgerRow.Kind.EXEC_INTENT, row))
            .seq();
    assertThat(faultOfExport()).startsWith("row " + seq).contains("no earlier grant covers it");
  }
}
