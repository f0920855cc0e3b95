package dev.boundpermit.benchmarks;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.proof.Anchor;
import dev.boundpermit.fixtures.Agent;
import java.nio.file.Path;
import java.util.Random;

/** What a proof costs as the ledger grows, and what anchoring costs the decisions. */
final class AnchorSpeed {
  private static final String ORIGIN = "issuer.example/ledger";
  private static final int CALLERS = 16;

  private AnchorSpeed() {}

  static void run(Path folder) throws Exception {
    Decider.Builder settings =
        Decider.builder()
            .policies(PolicySet.parse(DeciderSpeed.POLICIES))
            .issuer(Agent.ISSUER)
            .rateLimit(Long.MAX_VALUE);
    SigningKey key = SigningKey.generate();
    // Unsigned rows fill a ledger sooner, and a proof does not read signatures.
    try (Decider few = settings.sqlite(folder.resolve("few.db"));
        Decider many = settings.sqlite(folder.resolve("many.db"))) {
      Ratio.byTurns(proofs(few, 1000, key), proofs(many, 1_000_000, key), 3, 7)
          .atMost(
              3, "the proof of a random row: a million rows over a thousand, in a heap of 64 MB");
    }
    try (Decider plain = settings.key(key).sqlite(folder.resolve("plain.db"));
        Decider anchored = settings.sqlite(folder.resolve("anchored.db"))) {
      // The anchor is inside the turn, so all its work counts. A service does it beside the calls.
      Ratio.byTurns(
              () -> pairs(plain, 2000),
              () -> {
                pairs(anchored, 2000);
                anchored.anchors().sign(ORIGIN);
              },
              5,
              40)
          .atMost(1.05, "decide and report, 16 callers: with every row anchored, over with none");
      Ratio.byTurns(() -> pairs(anchored, 2000), () -> anchored.anchors().sign(ORIGIN), 2, 14)
          .atMost(0.05, "anchoring the rows of 2,000 decisions and reports, over making them");
    }
  }

  private static void pairs(Decider decider, int count) throws Exception {
    Callers.run(CALLERS, count, i -> DeciderSpeed.decideAndReport(decider));
  }

  private static Ratio.Side proofs(Decider decider, int rows, SigningKey key) throws Exception {
    Callers.run(8 * CALLERS, rows / 2, i -> DeciderSpeed.decideAndReport(decider));
    Anchor anchor = decider.anchors().signedBy(key).sign(ORIGIN);
    Random random = new Random(rows);
    return Ratio.times(
        50,
        () -> {
          var unused = decider.proofs().row(1 + random.nextInt(rows), anchor).orElseThrow();
        });
  }
}
