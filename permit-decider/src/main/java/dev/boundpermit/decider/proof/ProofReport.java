package dev.boundpermit.decider.proof;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Assurance;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What checking a proof has found. Immutable. */
public final class ProofReport {
  /** What was checked. */
  public enum Kind {
    /** The proof that one row is in the ledger. */
    ROW,
    /** The proof that a newer anchor covers the rows of an older one. */
    CONSISTENCY,
    /** An anchor by itself. */
    ANCHOR,
    /** The evidence of one decision. */
    EVIDENCE,
    /** One of onedoor's receipts. */
    ONEDOOR_RECEIPT,
    /** Nothing that could be read. */
    UNREADABLE;

    /** Returns its name in output, such as {@code onedoor_receipt}. */
    public String code() {
      return Text.lowerAscii(name());
    }
  }

  private final Kind kind;
  private final Findings found;

  ProofReport(Kind kind, Findings found) {
    this.kind = kind;
    this.found = found;
  }

  /** Returns the report on a proof that could not be made, for this reason. */
  public static ProofReport failed(String reason) {
    Findings found = new Findings();
    found.fail("ledger", reason);
    return new ProofReport(Kind.UNREADABLE, found);
  }

  /** Returns what was checked. */
  public Kind kind() {
    return kind;
  }

  /**
   * Returns the result of the weakest check. {@code ABSENT} here means that no anchor covers a row
   * yet.
   */
  public Assurance state() {
    return switch (found.weakest()) {
      case FAILED -> Assurance.FAILED;
      case ABSENT, NOT_PROVEN -> Assurance.ABSENT;
      case SELF_CONSISTENT -> Assurance.SELF_CONSISTENT;
      case VERIFIED -> Assurance.VERIFIED;
    };
  }

  /** Returns the checks in their order. If any has failed, it returns only those that have. */
  public List<ProofCheck> checks() {
    return found.checks.stream()
        .filter(check -> !found.hasFailed() || check.result() == ProofCheck.Result.FAILED)
        .toList();
  }

  /** Returns the anchor in the proof, unless a check has failed. */
  public Optional<Anchor> anchor() {
    return shown(found.anchor).map(note -> Anchor.parse(note.text()));
  }

  /** Returns the hash of the one row that is proven, unless a check has failed. */
  public Optional<String> rowHash() {
    return shown(found.rowHash);
  }

  /** Returns that row as an export has it, if the proof has it and no check has failed. */
  public Optional<String> row() {
    return shown(found.row);
  }

  /** Returns what the evidence of a decision tells, unless a check has failed. */
  public Optional<DecisionStory> story() {
    return shown(found.story);
  }

  private <T> Optional<T> shown(@Nullable T value) {
    return found.hasFailed() ? Optional.empty() : Optional.ofNullable(value);
  }

  @Override
  public String toString() {
    return state().code() + ' ' + checks();
  }
}
