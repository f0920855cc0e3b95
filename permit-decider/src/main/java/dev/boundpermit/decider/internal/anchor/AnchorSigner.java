package dev.boundpermit.decider.internal.anchor;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.decider.internal.store.AnchorTable;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.TreeTable;
import dev.boundpermit.decider.internal.tlog.ConsistencyProof;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Signs anchors, and never two that disagree. It signs under the lock that all nodes share, only
 * for rows that were committed before, and only if the ledger begins with the rows of the stored
 * anchor and of the last one that this node has seen. Thread-safe.
 */
public final class AnchorSigner {
  private static final String FORKED = "the ledger no longer has the rows of its last anchor";

  private final DeciderStore store;
  private final Signer key;

  /** Calls that come together then share one anchor, and {@link #seen} never goes back. */
  private final Lock signing = new ReentrantLock();

  /** It outlasts a database that loses its latest anchor. */
  private volatile @Nullable SignedRoot seen;

  public AnchorSigner(DeciderStore store, Signer key) {
    this.store = store;
    this.key = key;
  }

  /** Fixes the origin if there is none. Returns false if this one has been replaced by another. */
  public boolean fixOrigin(String origin) {
    return store.write(
        transaction -> {
          AnchorTable table = new AnchorTable(transaction);
          AnchorTable.State state = table.read();
          if (state.origin().isEmpty()) {
            table.save(new AnchorTable.State(state.number(), origin, null, state.stopped()));
            return true;
          } else if (!table.hasUsed(origin)) {
            throw otherOrigin(state, origin);
          }
          return state.origin().equals(origin);
        });
  }

  /** Signs an anchor if the origin is fixed, and at most so many rows are new. */
  public void signIfDue(long mostNewRows) {
    boolean isDue =
        store.read(
            transaction -> {
              AnchorTable.State state = new AnchorTable(transaction).read();
              long anchored = state.latest() == null ? 0 : state.latest().size();
              long rows = transaction.head().count();
              return !state.origin().isEmpty() && rows > 0 && rows - anchored <= mostNewRows;
            });
    if (isDue) {
      var unused = sign(null);
    }
  }

  /**
   * Returns an anchor over every row that is committed now.
   *
   * @param origin null for the one that is fixed
   */
  public SignedRoot sign(@Nullable String origin) {
    ChainHead end = store.read(DeciderTransaction::head);
    signing.lock();
    try {
      SignedRoot anchor =
          store
              .read(transaction -> unchanged(transaction, origin, end))
              .orElseGet(() -> signUpTo(end, origin));
      seen = anchor;
      return anchor;
    } finally {
      signing.unlock();
    }
  }

  /** Lets anchors be signed again, if the ledger still has the rows of the last one published. */
  public SignedRoot resume(SignedRoot published) {
    ChainHead end = store.read(DeciderTransaction::head);
    TreeGrowth.upTo(store, end);
    store.write(
        transaction -> {
          TreeTable tree = TreeGrowth.grown(transaction, end);
          AnchorTable table = new AnchorTable(transaction);
          AnchorTable.State state = table.read();
          if (!state.origin().isEmpty() && !state.origin().equals(published.origin())) {
            throw otherOrigin(state, published.origin());
          } else if (state.latest() != null && state.latest().size() > published.size()) {
            throw DeciderFailure.conflict(
                "that is not the last anchor: the database itself has one of "
                    + state.latest().size()
                    + " rows");
          } else if (!tree.beginsWith(published)) {
            throw DeciderFailure.conflict(
                "the ledger no longer has the rows of that anchor, so a new anchor would contradict it; go on under a new origin (--new-origin)");
          }
          table.save(new AnchorTable.State(state.number(), published.origin(), published, ""));
          return true;
        });
    return sign(published.origin());
  }

  /** Begins a new series of anchors, which is not bound by the earlier ones. */
  public SignedRoot startAnew(String origin) {
    store.write(
        transaction -> {
          AnchorTable table = new AnchorTable(transaction);
          if (table.hasUsed(origin)) {
            throw DeciderFailure.conflict("the origin " + quote(origin) + " has been used already");
          }
          table.begin(origin);
          new TreeTable(transaction).clear();
          return true;
        });
    return sign(origin);
  }

  /** Returns the stored anchor if there is nothing to add to it, which takes no write. */
  private Optional<SignedRoot> unchanged(
      DeciderTransaction transaction, @Nullable String origin, ChainHead end) throws SQLException {
    AnchorTable.State state = signable(transaction, origin);
    SignedRoot latest = state.latest();
    return latest != null
            && latest.size() >= end.count()
            && latest.isSignedBy(key.verificationKey())
            && !hasForked(transaction, state)
        ? Optional.of(latest)
        : Optional.empty();
  }

  private SignedRoot signUpTo(ChainHead end, @Nullable String origin) {
    TreeGrowth.upTo(store, end);
    return store
        .write(transaction -> signOrStop(transaction, origin, end))
        .orElseThrow(() -> store.publicFailure(stopped(FORKED)));
  }

  /**
   * Returns nothing if it has stopped the anchors, since a failure would roll that back. Only a
   * write can tell a fork, because a read may see an anchor that is newer than its rows.
   */
  private Optional<SignedRoot> signOrStop(
      DeciderTransaction transaction, @Nullable String origin, ChainHead end) throws SQLException {
    AnchorTable.State state = signable(transaction, origin);
    TreeTable tree = TreeGrowth.grown(transaction, end);
    if (hasForked(transaction, state)) {
      new AnchorTable(transaction).stop(FORKED);
      return Optional.empty();
    }
    long size = Math.max(end.count(), state.latest() == null ? 0 : state.latest().size());
    SignedRoot anchor = SignedRoot.sign(state.origin(), size, tree.tree().root(size), key);
    if (!tree.beginsWith(anchor)
        || !agrees(tree, state.latest(), anchor)
        || !agrees(tree, seen, anchor)) {
      throw DeciderFailure.conflict("the stored tree is not the ledger's, so it is not anchored");
    }
    new AnchorTable(transaction)
        .save(new AnchorTable.State(state.number(), state.origin(), anchor, ""));
    return Optional.of(anchor);
  }

  /** Makes the check that an auditor would, because the stored hashes are not signed. */
  private static boolean agrees(TreeTable tree, @Nullable SignedRoot earlier, SignedRoot anchor)
      throws SQLException {
    if (earlier == null || !earlier.origin().equals(anchor.origin())) {
      return true;
    }
    SignedRoot shorter = earlier.size() <= anchor.size() ? earlier : anchor;
    SignedRoot longer = earlier.size() <= anchor.size() ? anchor : earlier;
    return new ConsistencyProof(
            shorter.size(), tree.tree().consistency(shorter.size(), longer.size()), longer)
        .holdsFor(shorter.root());
  }

  /** Returns the state with its origin filled in, and throws if no anchor may be signed. */
  private static AnchorTable.State signable(DeciderTransaction transaction, @Nullable String origin)
      throws SQLException {
    AnchorTable.State state = new AnchorTable(transaction).read();
    String fixed = state.origin().isEmpty() ? origin : state.origin();
    if (fixed == null) {
      throw DeciderFailure.conflict(
          "the first anchor needs an origin (--origin), such as issuer.example/ledger");
    } else if (origin != null && !origin.equals(fixed)) {
      throw otherOrigin(state, origin);
    } else if (!state.stopped().isEmpty()) {
      throw stopped(state.stopped());
    } else if (transaction.head().count() == 0) {
      throw DeciderFailure.conflict("the ledger has no rows to anchor");
    }
    return new AnchorTable.State(state.number(), fixed, state.latest(), "");
  }

  private boolean hasForked(DeciderTransaction transaction, AnchorTable.State state)
      throws SQLException {
    TreeTable tree = new TreeTable(transaction);
    SignedRoot known = seen;
    return (state.latest() != null && !tree.beginsWith(state.latest()))
        || (known != null && known.origin().equals(state.origin()) && !tree.beginsWith(known));
  }

  private static DeciderFailure otherOrigin(AnchorTable.State state, String origin) {
    return DeciderFailure.conflict(
        "this ledger's origin is " + quote(state.origin()) + ", not " + quote(origin));
  }

  private static DeciderFailure stopped(String cause) {
    return DeciderFailure.conflict(
        "anchors are stopped, because "
            + cause
            + ", and a new one could contradict one that others keep; run permit decider anchor with --after and the newest anchor that someone else has kept, or else with --new-origin");
  }
}
