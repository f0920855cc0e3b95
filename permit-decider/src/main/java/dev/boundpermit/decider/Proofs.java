package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.anchor.EvidenceCollector;
import dev.boundpermit.decider.internal.anchor.Prover;
import dev.boundpermit.decider.internal.store.AnchorTable;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.tlog.InclusionProof;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import dev.boundpermit.decider.proof.Anchor;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Proves parts of the ledger to someone who has no access to it. Each proof is text, to be saved as
 * UTF-8, which a {@link dev.boundpermit.decider.proof.ProofVerifier} checks. It only reads, and
 * throws {@link DeciderException} if the ledger does not have an anchor's rows.
 */
public final class Proofs {
  /** How much of the policies evidence shows. */
  public enum Disclosure {
    /**
     * As {@link #OWN_RULE}, unless the rule's {@code callers} left the caller out. Otherwise an
     * agent could read any rule, by asking for its action and being denied.
     */
    CALLERS_RULE,
    /** The decision's own rule and its effects. */
    OWN_RULE,
    /** Every rule of that version, and its ratification. */
    ALL_POLICIES
  }

  private final DeciderStore store;

  Proofs(DeciderStore store) {
    this.store = store;
  }

  /** Returns a row with the proof that it is under an anchor, or nothing if it is newer. */
  public Optional<String> row(long row, Anchor anchor) {
    return store
        .read(transaction -> prover(transaction, anchor).row(row))
        .map(InclusionProof::text);
  }

  /** Returns the proof that an anchor covers the rows of an older one, unchanged. */
  public String consistency(Anchor old, Anchor anchor) {
    return store.read(transaction -> prover(transaction, anchor).since(note(old))).text();
  }

  /** Does the same for an older anchor of which you know only how many rows it has. */
  public String consistency(long oldSize, Anchor anchor) {
    return store.read(transaction -> prover(transaction, anchor).since(oldSize)).text();
  }

  /**
   * Returns the evidence of a decision: its row, its approvals, its report and its rule.
   *
   * @param row the decision, or a row about it. A proposal that was used stands for the decision
   *     that used it.
   */
  public String evidence(long row, Anchor anchor, Disclosure disclosure) {
    return collect(row, note(anchor), disclosure);
  }

  /** Does the same under the latest anchor, or under none if the ledger has none. */
  public String evidence(long row, Disclosure disclosure) {
    return collect(
        row, store.read(transaction -> new AnchorTable(transaction).read()).latest(), disclosure);
  }

  /** Returns the name of the caller whose decision a row is, or is about. */
  public Optional<String> callerOf(long row) {
    return store.read(transaction -> new EvidenceCollector(transaction).callerOf(row));
  }

  private String collect(long row, @Nullable SignedRoot anchor, Disclosure disclosure) {
    return store
        .read(transaction -> new EvidenceCollector(transaction).collect(row, anchor, disclosure))
        .text();
  }

  private static Prover prover(DeciderTransaction transaction, Anchor anchor) {
    return new Prover(transaction, note(anchor));
  }

  private static SignedRoot note(Anchor anchor) {
    return SignedRoot.parse(anchor.text());
  }
}
