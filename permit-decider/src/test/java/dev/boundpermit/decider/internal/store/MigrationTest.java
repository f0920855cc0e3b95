package dev.boundpermit.decider.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Approval.State;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.Receipt;
import dev.boundpermit.decider.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Commit 394d8be wrote the sample's 36 rows, up to the tests' usual time. Besides the approvals
 * below it has open intents (27, and 28 with a permit), reports, releases, an undo, a long denial,
 * the kill switch, a second version, and a zone that was moved and moved back.
 */
class MigrationTest {
  private static final Map<Long, State> APPROVALS =
      Map.of(
          2L,
          State.EXPIRED,
          18L,
          State.PENDING,
          19L,
          State.GRANTED,
          21L,
          State.DENIED,
          23L,
          State.USED);

  @AutoClose private final DeciderFixture fixture = new DeciderFixture(DeciderFixture.POLICIES);
  private final Path file = fixture.folder.resolve("old.db");
  private final LedgerVerifier verifier = LedgerVerifier.of(List.of());
  @AutoClose private Decider old;

  @BeforeEach
  void open() throws IOException {
    Files.copy(Path.of("src/test/resources/decider-1-every-state.db"), file);
    old = fixture.node().sqlite(file);
  }

  private int formatVersion() {
    return DeciderFixture.storeOf(old).read(transaction -> transaction.formatVersion());
  }

  private Decision decide(String type, int amount, long approval) {
    return old.decide(DeciderFixture.AGENT, request(type, amount).approval(approval).build());
  }

  private ActionRequest.Builder request(String type, int amount) {
    return ActionRequest.builder(type).params(Map.of("amount", amount));
  }

  private void assertWhole() throws IOException {
    APPROVALS.forEach((id, state) -> assertThat(old.approvals().get(id).state()).isEqualTo(state));
    assertThat(old.approvals().pending()).extracting(Approval::id).containsExactly(18L);
    assertThat(old.pendingIntents()).isEqualTo(2);
    assertVerifies();
  }

  private void assertVerifies() throws IOException {
    Path export = fixture.folder.resolve("ledger.jsonl");
    long rows = old.ledger().export(export);
    for (LedgerReport report : List.of(verifier.verify(export), verifier.verify(old.ledger()))) {
      assertThat(report.fault()).isEmpty();
      assertThat(report.rows(Assurance.SELF_CONSISTENT)).isEqualTo(rows);
    }
  }

  @Test
  void readingLeavesItAsItIsAndTheFirstWriteUpgradesIt() throws IOException {
    assertWhole();
    Receipt receipt = Receipt.parse(old.versions().receipts().get(1).toJson());
    assertThat(verifier.verify(receipt, old.versions().current()).fault()).isEmpty();
    try (Decider keyless = Decider.builder().sqlite(file)) {
      DeciderFixture.refuses(
          DeciderException.Kind.CONFLICT, "is signed", () -> keyless.setKillSwitch(true, "ada"));
    }
    assertThat(formatVersion()).isOne();
    old.setKillSwitch(false, "ada");
    assertThat(formatVersion()).isEqualTo(Migrations.LATEST);
    assertWhole();
  }

  @Test
  void soDoesTheStartOfANode() throws IOException {
    fixture.node().policies(old.versions().current()).sqlite(file).close();
    assertThat(formatVersion()).isEqualTo(Migrations.LATEST);
    assertWhole();
  }

  @Test
  void itsApprovalsGoOnFromWhereTheyWere() throws IOException {
    assertThat(decide("ask", 1, 18).approvalId()).hasValue(18);
    assertThat(decide("ask", 2, 19).kind()).isEqualTo(Decision.Kind.PERMITTED);
    assertThat(decide("ask", 3, 21).reason()).isEqualTo(Reason.APPROVAL_DENIED);
    Approval earlier = old.approvals().get(decide("ask", 4, 23).id()).earlier().orElseThrow();
    assertThat(earlier.usedBy().orElseThrow().kind()).isEqualTo(Decision.Kind.EXECUTED);
    assertThat(old.approvals().approve(18, "ada").kind()).isEqualTo(Decision.Kind.PERMITTED);
    assertVerifies();
  }

  @Test
  void andSoDoItsIntentsAndCounters() throws IOException {
    Decision repeat =
        old.decide(DeciderFixture.AGENT, request("wire", 40).id(new UUID(0, 2)).build());
    assertThat(repeat.kind()).isEqualTo(Decision.Kind.PENDING);
    assertThat(repeat.permit()).isPresent();
    assertThat(
            old.report(DeciderFixture.AGENT, Report.of(28, Report.Outcome.NOT_ATTEMPTED)).detail())
        .contains("stays spent");
    // That release counted the first 11 EUR twice when the zone was moved back.
    assertThat(decide("pay", 100, 0).budget().orElseThrow().consumed()).isEqualByComparingTo("54");
    old.setZone(ZoneId.of("Pacific/Kiritimati"), "ada");
    old.report(DeciderFixture.AGENT, Report.of(27, Report.Outcome.NOT_ATTEMPTED));
    old.forceRelease(29, "ada");
    fixture.now = fixture.now.plusSeconds(3600);
    old.settleOverdue();
    assertVerifies();
  }

  @Test
  void aGrantedFlagThatWasChangedBeforeTheUpgradeGrantsNothing() throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file)) {
      Sql.on(connection).update("UPDATE boundpermit_approval SET granted = 1");
    }
    assertThat(verifier.verify(old.ledger()).fault().orElseThrow()).contains("approval 18");
    assertThat(decide("ask", 1, 18).kind()).isEqualTo(Decision.Kind.PROPOSED);
  }
}
