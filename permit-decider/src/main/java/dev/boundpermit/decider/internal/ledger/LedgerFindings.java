package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.decider.Assurance;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a {@code LedgerReport}.
 *
 * @param rows how many rows reached each level of assurance
 * @param checkpointed the last row that a checkpoint covers, or 0
 * @param lastUnsigned the hash of the last unsigned row, if signed rows follow it
 * @param fault what is wrong, or null if nothing is
 */
public record LedgerFindings(
    Map<Assurance, Long> rows,
    long checkpointed,
    @Nullable String lastUnsigned,
    @Nullable String fault) {
  public LedgerFindings failed(String why) {
    return new LedgerFindings(rows, checkpointed, lastUnsigned, why);
  }
}
