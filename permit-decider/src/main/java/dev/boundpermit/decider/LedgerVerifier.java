package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.Head;
import dev.boundpermit.core.internal.chain.Link;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Checks a ledger, an export or a receipt, and says what the answer rests on. Immutable. */
public final class LedgerVerifier {
  private final List<VerificationKey> keys;
  private final List<Checkpoint> checkpoints;

  private LedgerVerifier(List<VerificationKey> keys, List<Checkpoint> checkpoints) {
    this.keys = List.copyOf(keys);
    this.checkpoints = List.copyOf(checkpoints);
  }

  /**
   * Takes the public keys that you know to be the writers'. With none, no signature counts as
   * verified.
   */
  public static LedgerVerifier of(List<VerificationKey> keys) {
    return new LedgerVerifier(keys, List.of());
  }

  /**
   * Returns this verifier with checkpoints. If it has keys, one of them must have signed each, and
   * a row is still verified only by its own signature.
   */
  public LedgerVerifier against(List<Checkpoint> checkpoints) {
    return new LedgerVerifier(keys, checkpoints);
  }

  /** Checks the rows in a database. */
  public LedgerReport verify(Ledger ledger) {
    LedgerWalk walk = new LedgerWalk(keys, checkpoints, Head.EMPTY);
    for (Row row : ledger.rows()) {
      if (!walk.add(row.line().getBytes(UTF_8))) {
        break;
      }
    }
    return walk.report();
  }

  /** Checks an export. It streams, and needs no {@code .sha256}. */
  public LedgerReport verify(Path export) throws IOException {
    LedgerWalk walk = new LedgerWalk(keys, checkpoints, Head.EMPTY);
    try (JsonLines lines = JsonLines.open(export, Row.MAX_BYTES + 1)) {
      byte[] line = lines.next();
      while (line != null && walk.add(line)) {
        line = lines.next();
      }
    } catch (FormatException tooLong) {
      walk.fail(Objects.toString(tooLong.getMessage()));
    }
    return walk.report();
  }

  /**
   * Checks that a receipt is whole, and that it ratified these policies. Checkpoints play no part.
   */
  public LedgerReport verify(Receipt receipt, PolicySet snapshot) {
    byte[] line = receipt.toJson().getBytes(UTF_8);
    Link link = Link.read(line, row -> Optional.empty());
    LedgerWalk walk = new LedgerWalk(keys, List.of(), new Head(link.seq() - 1, link.previous()));
    var unused = walk.add(line);
    LedgerReport report = walk.report();
    return report.fault().isPresent() || receipt.version().equals(snapshot.version())
        ? report
        : new LedgerReport(
            Map.of(),
            0,
            "the receipt is for version "
                + quote(receipt.version())
                + ", and the snapshot is version "
                + snapshot.version());
  }
}
