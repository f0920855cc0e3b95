package dev.boundpermit.core.audit;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.key.Signer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the check of a log found. Immutable. */
public final class AuditReport {
  /** The first place at which a log is not what its key signed. */
  public static final class Break {
    private final long seq;
    private final String reason;

    Break(long seq, String reason) {
      this.seq = seq;
      this.reason = reason;
    }

    /** Returns the seq that belongs at that place, whatever the line there says. */
    public long seq() {
      return seq;
    }

    /** Returns one line, safe to print. Its wording may change. */
    public String reason() {
      return reason;
    }
  }

  private final ChainHead head;
  private final long checkpointed;
  private final List<KeyChange> keyChanges;
  private final @Nullable Break broken;

  AuditReport(
      ChainHead head, long checkpointed, List<KeyChange> keyChanges, @Nullable Break broken) {
    this.keyChanges = keyChanges;
    this.head = head;
    this.checkpointed = checkpointed;
    this.broken = broken;
  }

  /** Tells whether every record and every checkpoint holds. */
  public boolean ok() {
    return broken == null;
  }

  /** Returns the seq of the last record that holds. */
  public long count() {
    return head.count();
  }

  /** Returns the count of the latest checkpoint that was met. A cut after it would not show. */
  public long checkpointed() {
    return checkpointed;
  }

  /** Returns the changes of key among the records that hold, the oldest first. */
  public List<KeyChange> keyChanges() {
    return keyChanges;
  }

  /** Returns the first break. */
  public Optional<Break> brokenAt() {
    return Optional.ofNullable(broken);
  }

  /**
   * Signs a checkpoint of the log as it was read.
   *
   * @throws IllegalStateException if it is broken
   */
  public Checkpoint checkpoint(Signer key) {
    if (broken != null) {
      throw new IllegalStateException("a broken log gets no checkpoint");
    }
    return Checkpoint.of(head, CheckedSigner.of(key));
  }

  @Override
  public String toString() {
    return broken == null
        ? "the chain holds up to seq " + head.count()
        : "broken at seq " + broken.seq + ": " + broken.reason;
  }
}
