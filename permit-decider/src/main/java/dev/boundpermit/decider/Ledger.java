package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.SignedHead;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.internal.ledger.LedgerExport;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.LedgerReader;
import java.io.IOException;
import java.nio.file.Path;

/** The chain of every decision, result, release, approval and ratification. */
public final class Ledger {
  final DeciderStore store;

  Ledger(DeciderStore store) {
    this.store = store;
  }

  /**
   * Writes the rows as JSON Lines, for its owner alone to read, and {@code FILE.sha256} beside
   * them. It replaces an earlier export, and no other file.
   *
   * @return how many rows there are
   */
  @CanIgnoreReturnValue
  public long export(Path file) throws IOException {
    return LedgerExport.write(new LedgerReader(store).rows(null), file);
  }

  /**
   * Signs the ledger's count and head, for you to keep elsewhere: only that shows a cut tail.
   *
   * @throws IllegalStateException if the decider has no key
   */
  public Checkpoint checkpoint() {
    SigningKey key = store.key();
    if (key == null) {
      throw new IllegalStateException("key is not set");
    }
    return Checkpoint.parse(SignedHead.of(store.read(DeciderTransaction::head), key).toJson());
  }

  /**
   * Tells whether new rows must be signed. They must from the first one that is, and a decider with
   * no key can then decide nothing.
   */
  public boolean isSigned() {
    return store.read(transaction -> transaction.signed());
  }
}
