package dev.boundpermit.decider.proof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.Anchors;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.Proofs;
import dev.boundpermit.decider.internal.tlog.TreeHash;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnchorsTest {
  private static final String ORIGIN = EvidenceFixture.ORIGIN;

  @AutoClose private final DeciderFixture fixture = new DeciderFixture(DeciderFixture.POLICIES);
  private final Anchors anchors = fixture.decider.anchors();
  private final Proofs proofs = fixture.decider.proofs();
  private final ProofVerifier withKey = ProofVerifier.of(List.of(fixture.key.verificationKey()));

  static void sql(DeciderFixture fixture, String... statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + fixture.file())) {
      Sql sql = Sql.on(connection);
      sql.update("DROP TRIGGER IF EXISTS boundpermit_ledger_delete");
      sql.update("DROP TRIGGER IF EXISTS boundpermit_ledger_update");
      for (String statement : statements) {
        sql.update(statement);
      }
    }
  }

  static void cut(DeciderFixture fixture, long rows) throws SQLException {
    sql(fixture, "DELETE FROM boundpermit_ledger WHERE seq > " + rows);
  }

  private void addRows(int count) {
    IntStream.range(0, count).forEach(i -> fixture.pay(999));
  }

  private static void refuses(String words, Runnable call) {
    DeciderFixture.refuses(DeciderException.Kind.CONFLICT, words, call);
  }

  @Test
  void theFirstAnchorFixesTheOriginAndNewerRowsAreAbsent() {
    refuses("needs an origin", anchors::sign);
    assertThatThrownBy(() -> anchors.sign("https://issuer.example"))
        .hasMessageContaining("no scheme");
    Anchor first = anchors.sign(ORIGIN);
    addRows(1);

    refuses("origin is", () -> anchors.sign("other.example"));
    refuses("origin is", () -> anchors.fixOrigin("other.example"));
    assertThat(proofs.row(2, first)).isEmpty();
    DeciderFixture.refuses(DeciderException.Kind.NOT_FOUND, "no row 3", () -> proofs.row(3, first));
    String proof = proofs.row(2, anchors.sign()).orElseThrow();
    assertThat(withKey.against(first).verify(proof).state()).isEqualTo(Assurance.ABSENT);
    assertThat(withKey.against(first).verify(proofs.row(1, anchors.sign()).orElseThrow()).state())
        .isEqualTo(Assurance.FAILED);
  }

  @Test
  void nodesThatRaceSignOnlyAnchorsThatAgree() throws Exception {
    List<Anchor> signed = new CopyOnWriteArrayList<>();
    Runnable node =
        () -> {
          try (Decider decider = fixture.node().sqlite(fixture.file())) {
            for (int i = 0; i < 40; i++) {
              decider.decide(DeciderFixture.AGENT, fixture.request(999).build());
              signed.add(decider.anchors().sign(ORIGIN));
            }
          }
        };
    CompletableFuture<Void> other =
        CompletableFuture.runAsync(node, work -> new Thread(work).start());
    node.run();
    other.get();

    LedgerReport report =
        LedgerVerifier.of(List.of(fixture.key.verificationKey()))
            .againstAnchors(signed)
            .verify(fixture.decider.ledger());
    assertThat(report.fault()).isEmpty();
    assertThat(report.checkpointed()).isEqualTo(81);
  }

  @Test
  void aNodeRemembersAnAnchorThatTheDatabaseHasLost() throws SQLException {
    Anchor first = anchors.sign(ORIGIN);
    try (Decider other = fixture.node().sqlite(fixture.file())) {
      other.decide(DeciderFixture.AGENT, fixture.request(999).build());
    }
    Anchor lost = anchors.signedBy(fixture.key).sign();
    assertThat(anchors.sign().text()).isEqualTo(lost.text());
    cut(fixture, 1);
    sql(fixture, "UPDATE boundpermit_anchor SET latest = '" + first.text() + "'");

    refuses("anchors are stopped", anchors::sign);
    try (Decider restarted = fixture.node().sqlite(fixture.file())) {
      refuses("anchors are stopped", restarted.anchors()::sign);
      refuses("new origin", () -> restarted.anchors().resume(lost));
      refuses("used already", () -> restarted.anchors().startAnew(ORIGIN));
      restarted.anchors().startAnew(ORIGIN + "/2");
      assertThat(restarted.anchors().fixOrigin(ORIGIN)).isFalse();
    }
    assertThat(anchors.sign().origin()).isEqualTo(ORIGIN + "/2");
  }

  @Test
  void aRestoreStopsAnchorsUntilTheLastOneIsShown() {
    Anchor first = anchors.sign(ORIGIN);
    addRows(1);
    Anchor last = anchors.sign();
    fixture.decider.markRestored("operator");

    assertThat(anchors.stopped()).contains("the database was restored from a backup");
    refuses("--after", anchors::sign);
    refuses("not the last anchor", () -> anchors.resume(first));
    assertThat(anchors.resume(last).size()).isEqualTo(3);
    assertThat(anchors.stopped()).isEmpty();
  }

  @Test
  void aBackupFromBeforeTheFirstAnchorDoesNotTakeItsOriginAgain() {
    fixture.decider.markRestored("operator");
    anchors.fixOrigin(ORIGIN);
    refuses("anchors are stopped", anchors::sign);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          UPDATE boundpermit_ledger SET line = replace(line, '999', '998') WHERE seq = 5 | row 5
          UPDATE boundpermit_ledger SET hash = lower(hex(zeroblob(32))) WHERE seq = 5    | row 5
          UPDATE boundpermit_ledger SET line = concat(line, 'x') WHERE seq = 5           | row 5
          DELETE FROM boundpermit_ledger WHERE seq = 5                                   | missing
          """)
  void aBrokenLedgerIsNotAnchoredAndItsRowHasNoProof(String damage, String fault)
      throws SQLException {
    addRows(40);
    Anchor anchor = anchors.sign(ORIGIN);
    sql(fixture, damage);

    assertThatThrownBy(() -> proofs.row(6, anchor).flatMap(sibling -> proofs.row(5, anchor)))
        .isInstanceOf(DeciderException.class);
    assertThat(proofs.row(30, anchor)).isPresent();
    refuses(fault, () -> anchors.startAnew("other.example"));
  }

  @Test
  void storedHashesOnlySaveTime() throws SQLException {
    addRows(40);
    Anchor anchor = anchors.sign(ORIGIN);
    Optional<String> proof = proofs.row(5, anchor);
    sql(fixture, "UPDATE boundpermit_tree SET hash = '" + TreeHash.EMPTY + "' WHERE place = 0");
    addRows(1);
    refuses("stopped", anchors::sign);

    sql(fixture, "DELETE FROM boundpermit_tree");
    assertThat(proofs.row(5, anchor)).isEqualTo(proof);
  }

  @Test
  void aDamagedStoredAnchorKeepsNeitherARestoreNorANewOriginFromBeingRecorded()
      throws SQLException {
    anchors.sign(ORIGIN);
    sql(fixture, "UPDATE boundpermit_anchor SET latest = 'damaged'");

    fixture.decider.markRestored("operator");

    assertThat(fixture.decider.killSwitch()).isTrue();
    assertThat(anchors.startAnew(ORIGIN + "/2").size()).isEqualTo(2);
  }

  @Test
  void theTreeIsGrownBeforeAnAnchorIsComparedWithIt() throws SQLException {
    addRows(40);
    Anchor published = anchors.sign(ORIGIN);
    sql(
        fixture,
        "DELETE FROM boundpermit_tree",
        "DELETE FROM boundpermit_anchor",
        "UPDATE boundpermit_ledger SET line = replace(line, '999', '998') WHERE seq = 5");

    refuses("row 5", () -> anchors.resume(published));

    assertThat(anchors.latest()).isEmpty();
  }

  @Test
  void aStartedDeciderAnchorsOnRequestAndAtItsEnd() {
    List<String> warnings = new CopyOnWriteArrayList<>();
    try (Decider node = fixture.node().sqlite(fixture.file())) {
      node.anchors().start(warnings::add);
      assertThat(node.anchors().current()).isEmpty();
      node.anchors().fixOrigin(ORIGIN);
      assertThat(node.anchors().current().orElseThrow().size()).isOne();
      addRows(2);
    }
    assertThat(anchors.latest().orElseThrow().size()).isEqualTo(3);
    assertThat(warnings).isEmpty();
  }

  @Test
  void aSavedProofIsReadOrItsFaultIsNamed() {
    String proof = proofs.row(1, anchors.sign(ORIGIN)).orElseThrow();
    String cosigned = proof + "\u2014 witness.example AAAAAAAAAAAA\n".repeat(20);

    for (String saved : List.of("\uFEFF" + proof, proof.strip(), "\n" + proof + "\n\n", cosigned)) {
      assertThat(withKey.verify(saved).state()).isEqualTo(Assurance.VERIFIED);
    }
    assertThat(withKey.verify(proof.replace("\n", "\r\n")).toString())
        .startsWith("failed")
        .contains("CRLF");
    assertThatThrownBy(() -> Anchor.parse(anchors.sign().text().repeat(2)))
        .hasMessageContaining("one anchor by itself");
    assertThatThrownBy(() -> Anchor.parse(anchors.sign().text() + "\u2014 \u009b2J AAAAAAAA\n"))
        .hasMessageContaining("control character");
  }
}
