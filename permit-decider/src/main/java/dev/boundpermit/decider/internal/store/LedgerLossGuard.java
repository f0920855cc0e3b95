package dev.boundpermit.decider.internal.store;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Notices when the database has lost rows that this node saw committed, as after a failover to a
 * replica that lagged. Money that was spent, and grants that were used, could then be used again.
 * Nobody can tell what was lost, so this turns the kill switch on until an admin has looked, stops
 * the anchors, and denies every open approval. Thread-safe.
 */
public final class LedgerLossGuard {
  private static final String DENIAL =
      "the decider lost records, so this action may have been carried out already";

  private final AtomicReference<ChainHead> committed = new AtomicReference<>(ChainHead.EMPTY);

  /** An end of the ledger, and a row that was found before it. */
  private record Found(ChainHead row, ChainHead end) {}

  private volatile Found lastFound = new Found(ChainHead.EMPTY, ChainHead.EMPTY);

  /** Returns the latest end of the ledger that is known to have been committed. */
  ChainHead committed() {
    return requireNonNull(committed.get());
  }

  /** Tells whether the ledger lacks a row that was committed before this call began. */
  static boolean isMissing(DeciderTransaction transaction, ChainHead known) throws SQLException {
    return known.count() > 0
        && !known.equals(transaction.head())
        && !known.hash().equals(transaction.known().hashes.get(known.count()))
        && !transaction
            .sql()
            .query(
                "SELECT 1 FROM boundpermit_ledger WHERE seq = ? AND hash = ?",
                ResultSet::next,
                known.count(),
                known.hash());
  }

  /**
   * Answers as {@link #isMissing} does, with no query for a call that follows another in the same
   * commit. The hash of the ledger's end stands for all the rows before it.
   */
  boolean hasLost(DeciderTransaction transaction, ChainHead known) throws SQLException {
    return !lastFound.equals(new Found(known, transaction.head())) && isMissing(transaction, known);
  }

  /** Notes where a call that did not miss this row left the end of the ledger. */
  void found(ChainHead known, ChainHead end) {
    lastFound = new Found(known, end);
  }

  static void stopDeciding(DeciderTransaction transaction, ChainHead lost) throws SQLException {
    String cause =
        "the database has lost the ledger's row "
            + lost.count()
            + ", and perhaps others, so spent budgets and used grants may be free again";
    KillSwitch.setAfterFault(transaction, cause);
    new AnchorTable(transaction).stop("the database has lost rows");
    new ProposalTable(transaction).denyAll(KillSwitch.THE_DECIDER, DENIAL);
  }

  /**
   * Turns the kill switch on and denies every open approval, because the lost rows may have used or
   * answered any of them. Returns how many it denied.
   */
  @CanIgnoreReturnValue
  public static int markRestored(DeciderTransaction transaction, ActorIdentity by, String cause)
      throws SQLException {
    KillSwitch.set(transaction, true, by, cause);
    new AnchorTable(transaction).stop(cause);
    return new ProposalTable(transaction).denyAll(by, DENIAL);
  }

  /** Remembers the end of the ledger after a commit. It moves backwards only after a loss. */
  void advance(ChainHead known, boolean wasLost, ChainHead now) {
    committed.updateAndGet(
        latest -> (wasLost && latest.equals(known)) || now.count() > latest.count() ? now : latest);
  }
}
