package dev.boundpermit.decider.proof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.internal.anchor.EvidenceFile;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

@Tag("once")
class ProofPropertiesTest {
  private static final List<Long> PAYMENTS = new ArrayList<>();
  private static final List<Anchor> ANCHORS = new ArrayList<>();
  private static EvidenceFixture fixture;

  /** Over 256 rows, so that two levels of the tree are stored, with an anchor of every size. */
  @BeforeContainer
  static void pay() {
    fixture = new EvidenceFixture();
    for (int i = 0; i < 4; i++) {
      PAYMENTS.add(fixture.paid("webshop"));
    }
    while (ANCHORS.size() < 260) {
      fixture.ask("a", 901, 0);
      ANCHORS.add(fixture.decider.anchors().sign(EvidenceFixture.ORIGIN));
    }
  }

  @AfterContainer
  static void close() throws IOException {
    fixture.close();
  }

  private static Assurance withBitChanged(ProofVerifier verifier, String proof, int draw) {
    byte[] bytes = proof.getBytes(UTF_8);
    // The last line ending is not signed, and may be replaced by other blank space.
    int bit = draw % (8 * (bytes.length - 1));
    bytes[bit / 8] ^= (byte) (1 << bit % 8);
    return verifier.verify(bytes).state();
  }

  @Property(seed = "18", tries = 300)
  void anyRowIsProvenUnderAnyAnchorThatCoversIt(
      @ForAll @IntRange(max = 259) int which,
      @ForAll @IntRange(max = 1_000_000) int draw,
      @ForAll @IntRange(min = 1, max = 300) int shift) {
    Anchor anchor = ANCHORS.get(which);
    long row = 1 + draw % anchor.size();
    String proof = fixture.decider.proofs().row(row, anchor).orElseThrow();
    String otherIndex =
        proof.replace("index " + (row - 1) + "\n", "index " + (row - 1 + shift) + "\n");
    String otherSize =
        proof.replace("\n" + anchor.size() + "\n", "\n" + (anchor.size() + shift) + "\n");

    assertThat(fixture.withKey.verify(proof).row().orElseThrow()).contains("\"seq\":" + row + ",");
    assertThat(fixture.withKey.verify(proof).state()).isEqualTo(Assurance.VERIFIED);
    assertThat(withBitChanged(fixture.withKey, proof, draw)).isEqualTo(Assurance.FAILED);
    for (ProofVerifier verifier : List.of(fixture.withKey, ProofVerifier.of(List.of()))) {
      assertThat(verifier.verify(otherIndex).state()).isEqualTo(Assurance.FAILED);
      assertThat(verifier.verify(otherSize).state()).isEqualTo(Assurance.FAILED);
    }
  }

  @Property(seed = "18", tries = 200)
  void anyTwoAnchorsAreConsistent(
      @ForAll @IntRange(max = 259) int one,
      @ForAll @IntRange(max = 259) int other,
      @ForAll @IntRange(max = 1_000_000) int draw) {
    Anchor old = ANCHORS.get(Math.min(one, other));
    String proof = fixture.decider.proofs().consistency(old, ANCHORS.get(Math.max(one, other)));

    assertThat(fixture.withKey.against(old).verify(proof).state()).isEqualTo(Assurance.VERIFIED);
    assertThat(fixture.withKey.verify(proof).state()).isEqualTo(Assurance.ABSENT);
    assertThat(withBitChanged(fixture.withKey.against(old), proof, draw))
        .isEqualTo(Assurance.FAILED);
  }

  @Property(seed = "18", tries = 300)
  void noChangedBitOfEvidenceChangesWhatItProves(@ForAll @IntRange(max = 1_000_000) int draw) {
    String evidence = fixture.evidence(PAYMENTS.get(0));
    byte[] bytes = evidence.getBytes(UTF_8);
    int bit = draw % (8 * bytes.length);
    bytes[bit / 8] ^= (byte) (1 << bit % 8);
    ProofReport report = fixture.withKey.verify(bytes);

    // The file's own JSON has other spellings of the same values, such as a hex digit in capitals.
    if (report.state() != Assurance.FAILED) {
      assertThat(report.story()).isEqualTo(fixture.withKey.verify(evidence).story());
      assertThat(EvidenceTest.parsed(new String(bytes, UTF_8)).rows())
          .isEqualTo(EvidenceTest.parsed(evidence).rows());
    }
  }

  /** The payments are of the same agent, payee and amount, and each row has its own valid path. */
  @Property(seed = "18")
  void aProposalGrantOrReportOfAnotherDecisionFails(
      @ForAll @IntRange(max = 3) int own,
      @ForAll @IntRange(min = 1, max = 3) int distance,
      @ForAll @IntRange(max = 4) int part) {
    EvidenceFile file = EvidenceTest.parsed(fixture.evidence(PAYMENTS.get(own)));
    EvidenceFile other = EvidenceTest.parsed(fixture.evidence(PAYMENTS.get((own + distance) % 4)));
    List<EvidenceFile.Entry> rows = new ArrayList<>(file.rows());
    rows.set(part, other.rows().get(part));
    rows.sort(Comparator.comparing(entry -> new LedgerRow(0, entry.line()).number("seq")));

    assertThat(fixture.withKey.verify(EvidenceTest.withRows(file, rows)).state())
        .isEqualTo(Assurance.FAILED);
  }

  @Property(seed = "18", tries = 15)
  void aLedgerThatWasCutOrRewrittenHasNoConsistencyProof(
      @ForAll @IntRange(min = 1, max = 50) int lost, @ForAll @IntRange(max = 60) int written)
      throws Exception {
    try (DeciderFixture own = new DeciderFixture(DeciderFixture.POLICIES)) {
      IntStream.range(0, 50).forEach(i -> own.pay(999));
      Anchor old = own.decider.anchors().sign(EvidenceFixture.ORIGIN);
      AnchorsTest.cut(own, old.size() - lost);
      try (Decider node = own.node().sqlite(own.file())) {
        IntStream.range(0, written)
            .forEach(i -> node.decide(DeciderFixture.AGENT, own.request(999).build()));
        DeciderFixture.refuses(DeciderException.Kind.CONFLICT, "stopped", node.anchors()::sign);
        DeciderFixture.refuses(
            DeciderException.Kind.CONFLICT,
            "cut or rewritten",
            () -> node.proofs().consistency(old, old));

        // The database's owner can make the decider forget its anchors, but not the auditor.
        AnchorsTest.sql(own, "DELETE FROM boundpermit_anchor", "DELETE FROM boundpermit_tree");
        Anchor forked = node.anchors().signedBy(own.key).sign(EvidenceFixture.ORIGIN);
        DeciderFixture.refuses(
            DeciderException.Kind.CONFLICT,
            "no consistency proof",
            () -> node.proofs().consistency(old, forked));
        String bestTry = node.proofs().consistency(Math.min(old.size(), forked.size()), forked);
        assertThat(ProofVerifier.of(List.of()).against(old).verify(bestTry).state())
            .isEqualTo(Assurance.FAILED);
        assertThat(
                LedgerVerifier.of(List.of())
                    .againstAnchors(List.of(old))
                    .verify(node.ledger())
                    .fault()
                    .orElseThrow())
            .contains("anchor");
      }
    }
  }
}
