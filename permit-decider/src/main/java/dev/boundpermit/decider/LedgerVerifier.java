package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.core.internal.chain.LedgerRows;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.internal.ledger.LedgerChecker;
import dev.boundpermit.decider.internal.ledger.LedgerFindings;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.IndexCheck;
import dev.boundpermit.decider.internal.store.LedgerReader;
import dev.boundpermit.decider.internal.store.TableCheck;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import dev.boundpermit.decider.proof.Anchor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks a ledger, an export or a receipt for tampering, and says how far the result can be
 * trusted. Immutable.
 */
public final class LedgerVerifier {
  private final List<VerificationKey> keys;
  private final List<Checkpoint> checkpoints;
  private final List<SignedRoot> anchors;
  private final @Nullable String unsignedUntil;

  private LedgerVerifier(
      List<VerificationKey> keys,
      List<Checkpoint> checkpoints,
      List<SignedRoot> anchors,
      @Nullable String unsignedUntil) {
    this.anchors = anchors;
    this.unsignedUntil = unsignedUntil;
    this.keys = List.copyOf(keys);
    this.checkpoints = List.copyOf(checkpoints);
  }

  /**
   * Returns a verifier that trusts these public keys, which you know to belong to your deciders.
   * With no keys, no signature counts as verified.
   */
  public static LedgerVerifier of(List<VerificationKey> keys) {
    return new LedgerVerifier(keys, List.of(), List.of(), null);
  }

  /**
   * Returns a copy of this verifier that also compares the ledger with checkpoints. If the verifier
   * has keys, each checkpoint must be signed by one of them, and a row still needs its own
   * signature to count as verified.
   */
  public LedgerVerifier against(List<Checkpoint> checkpoints) {
    return new LedgerVerifier(keys, checkpoints, anchors, unsignedUntil);
  }

  /** Does what {@link #against} does, with anchors. Each counts as a checkpoint. */
  public LedgerVerifier againstAnchors(List<Anchor> kept) {
    List<SignedRoot> notes = kept.stream().map(Anchor::text).map(SignedRoot::parse).toList();
    return new LedgerVerifier(keys, checkpoints, notes, unsignedUntil);
  }

  /**
   * Returns this verifier for a ledger that began unsigned. The unsigned rows up to the one with
   * this hash count as verified, and a ledger that has no such row fails. Note the hash when
   * signing begins, and keep it elsewhere: whoever rewrites the ledger changes it.
   */
  public LedgerVerifier unsignedUntil(String hash) {
    return new LedgerVerifier(keys, checkpoints, anchors, requireNonNull(hash, "hash"));
  }

  /**
   * Checks the rows in a database, and that its other tables agree with them: the counters, the
   * kill switch, the zone, the policy versions, and the approvals, intents and request ids.
   */
  public LedgerReport verify(Ledger ledger) {
    TableCheck tables = new TableCheck(ledger.store);
    IndexCheck indexes = new IndexCheck(ledger.store);
    LedgerChecker checker =
        new LedgerChecker(keys, checkpoints, anchors, unsignedUntil, ChainHead.EMPTY, indexes::add);
    for (LedgerRow row : new LedgerReader(ledger.store, tables.rows()).rows(null)) {
      if (!checker.add(row.line().getBytes(UTF_8))) {
        break;
      }
    }
    LedgerFindings findings = checker.findings();
    return new LedgerReport(
        findings.fault() != null
            ? findings
            : indexes
                .fault()
                .or(() -> tables.fault(checker.replay(), indexes.decisions()))
                .map(findings::failed)
                .orElse(findings));
  }

  /** Checks an export. It streams, and needs no {@code .sha256}. */
  public LedgerReport verify(Path export) throws IOException {
    LedgerChecker checker =
        new LedgerChecker(keys, checkpoints, anchors, unsignedUntil, ChainHead.EMPTY, row -> {});
    try (JsonLines lines = JsonLines.open(export, LedgerRow.MAX_BYTES + 1)) {
      byte[] line = lines.next();
      if (line != null && LedgerRows.isSelectionHeader(line)) {
        checker.fail(LedgerRows.NOT_WHOLE);
        line = null;
      }
      while (line != null && checker.add(line)) {
        line = lines.next();
      }
    } catch (FormatException tooLong) {
      checker.fail(Objects.toString(tooLong.getMessage()));
    }
    return new LedgerReport(checker.findings());
  }

  /**
   * Checks that a receipt is unchanged, and that it is for these policies. Checkpoints are not
   * used.
   */
  public LedgerReport verify(Receipt receipt, PolicySet snapshot) {
    byte[] line = receipt.toJson().getBytes(UTF_8);
    ChainLink link = ChainLink.read(line, row -> Optional.empty());
    LedgerChecker checker =
        new LedgerChecker(
            keys,
            List.of(),
            List.of(),
            null,
            new ChainHead(link.seq() - 1, link.previous()),
            row -> {});
    var unused = checker.add(line);
    LedgerReport report = new LedgerReport(checker.findings());
    return report.fault().isPresent() || receipt.version().equals(snapshot.version())
        ? report
        : new LedgerReport(
            new LedgerFindings(
                Map.of(),
                0,
                null,
                "the receipt is for version "
                    + quote(receipt.version())
                    + ", and the snapshot is version "
                    + snapshot.version()));
  }
}
