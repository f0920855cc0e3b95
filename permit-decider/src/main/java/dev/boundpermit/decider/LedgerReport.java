package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.ledger.LedgerFindings;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a check of a ledger or a receipt found. Immutable. */
public final class LedgerReport {
  private final Map<Assurance, Long> rows;
  private final long checkpointed;
  private final @Nullable String lastUnsigned;
  private final @Nullable String fault;

  LedgerReport(LedgerFindings findings) {
    rows = Map.copyOf(findings.rows());
    checkpointed = findings.checkpointed();
    lastUnsigned = findings.lastUnsigned();
    fault = findings.fault();
  }

  /** Returns the lowest level of assurance that any row has. */
  public Assurance assurance() {
    return fault != null
        ? Assurance.FAILED
        : Arrays.stream(Assurance.values())
            .filter(state -> rows(state) > 0)
            .findFirst()
            .orElse(Assurance.ABSENT);
  }

  /**
   * Returns how many rows have this level of assurance. A check stops at the first row that fails.
   */
  public long rows(Assurance state) {
    return state == Assurance.FAILED && fault != null ? 1 : rows.getOrDefault(state, 0L);
  }

  /**
   * Returns the last row that a checkpoint covers, or 0. Rows after it could have been removed from
   * the end unnoticed.
   */
  public long checkpointed() {
    return checkpointed;
  }

  /**
   * Returns the hash of the last unsigned row, if signed rows follow it. See {@link
   * LedgerVerifier#unsignedUntil}.
   */
  public Optional<String> lastUnsigned() {
    return Optional.ofNullable(lastUnsigned);
  }

  /** Returns which row failed and why, or which table disagrees with the rows. */
  public Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  @Override
  public String toString() {
    return assurance().code() + (fault == null ? " " + rows : ": " + fault);
  }
}
