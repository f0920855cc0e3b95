package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks a ledger, an export or a receipt, and says what the answer rests on. Immutable. */
public final class LedgerVerifier {
  private final List<VerificationKey> keys;
  private final List<Checkpoint> checkpoints;
  private final @Nullable String unsignedUntil;

  private LedgerVerifier(
      List<VerificationKey> keys, List<Checkpoint> checkpoints, @Nullable String unsignedUntil) {
    this.unsignedUntil = unsignedUntil;
    this.keys = List.copyOf(keys);
    this.checkpoints = List.copyOf(checkpoints);
  }

  /**
   * Takes the public keys that you know to be the writers'. With none, no signature counts as
   * verified.
   */
  public static LedgerVerifier of(List<VerificationKey> keys) {
    return new LedgerVerifier(keys, List.of(), null);
  }

  /**
   * Returns this verifier with checkpoints. If it has keys, one of them must have signed each, and
   * a row is still verified only by its own signature.
   */
  public LedgerVerifier against(List<Checkpoint> checkpoints) {
    return new LedgerVerifier(keys, checkpoints, unsignedUntil);
  }

  /**
   * Returns this verifier for a ledger that began unsigned. The unsigned rows up to the one with
   * this hash count as verified, and a ledger that has no such row fails. Note the hash when
   * signing begins, and keep it elsewhere: whoever rewrites the ledger changes it.
   */
  public LedgerVerifier unsignedUntil(String hash) {
    return new LedgerVerifier(keys, checkpoints, requireNonNull(hash, "hash"));
  }

  /**
   * Checks the rows in a database, and that its other tables agree with them: the counters, the
   * kill switch, the zone, the policy versions, and the approvals, intents and request ids.
   */
  public LedgerReport verify(Ledger ledger) {
    TableCheck tables = new TableCheck(ledger.books);
    IndexCheck indexes = new IndexCheck(ledger.books);
    LedgerWalk walk =
        new LedgerWalk(keys, checkpoints, unsignedUntil, ChainHead.EMPTY, indexes::add);
    for (Row row : new Pages(ledger.books, tables.rows()).rows(null)) {
      if (!walk.add(row.line().getBytes(UTF_8))) {
        break;
      }
    }
    LedgerReport report = walk.report();
    return report.fault().isPresent()
        ? report
        : indexes
            .fault()
            .or(() -> tables.fault(walk.replay, indexes.decisions()))
            .map(report::failed)
            .orElse(report);
  }

  /** Checks an export. It streams, and needs no {@code .sha256}. */
  public LedgerReport verify(Path export) throws IOException {
    LedgerWalk walk = new LedgerWalk(keys, checkpoints, unsignedUntil, ChainHead.EMPTY, row -> {});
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
    ChainLink link = ChainLink.read(line, row -> Optional.empty());
    LedgerWalk walk =
        new LedgerWalk(
            keys, List.of(), null, new ChainHead(link.seq() - 1, link.previous()), row -> {});
    var unused = walk.add(line);
    LedgerReport report = walk.report();
    return report.fault().isPresent() || receipt.version().equals(snapshot.version())
        ? report
        : new LedgerReport(
            Map.of(),
            0,
            null,
            "the receipt is for version "
                + quote(receipt.version())
                + ", and the snapshot is version "
                + snapshot.version());
  }
}
