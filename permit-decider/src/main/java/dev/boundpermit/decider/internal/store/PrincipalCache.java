package dev.boundpermit.decider.internal.store;

import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.PrincipalDirectory;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The principals that this node last saw. Each call compares them with the ledger's last row about
 * a principal, and reads only the rows that are new. Thread-safe.
 */
final class PrincipalCache {
  private final PrincipalDirectory nobody = new PrincipalDirectory();
  private volatile PrincipalDirectory last = nobody;

  PrincipalDirectory last() {
    return last;
  }

  /**
   * Returns the principals as of the row with this hash, or of a later row. There are none for
   * null.
   */
  PrincipalDirectory at(DeciderTransaction transaction, @Nullable String hash) throws SQLException {
    PrincipalDirectory known = hash == null ? nobody : last;
    if (hash != null && !hash.equals(known.lastRow().hash())) {
      // The cache may hold a row that was rolled back, or that a failover has lost.
      known = (LedgerLossGuard.isMissing(transaction, known.lastRow()) ? nobody : known).copy();
      transaction
          .rowsAfter(known.lastRow().count(), LedgerRow.Kind.PRINCIPAL)
          .forEach(known::follow);
    }
    last = known;
    return known;
  }
}
