package dev.boundpermit.core.internal.body;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Divides a fixed amount, of memory or of threads, among callers. Thread-safe.
 *
 * <p>A caller may hold two fifths of the whole, and no more than twice what it leaves free. So
 * whatever one caller takes, a second can still have a full share, and however many there are, a
 * part is left for the next.
 */
public final class FairShare {
  /** Why a claim cannot grow. */
  public enum Shortage {
    /** The amount is more than a share, so it will never be granted. */
    TOO_LARGE,
    /** The caller's other claims hold its share. */
    SHARE_IN_USE,
    /** Other callers hold too much. */
    BUSY
  }

  private final long share;

  @GuardedBy("this")
  private final Map<String, Long> held = new HashMap<>();

  @GuardedBy("this")
  private long free;

  public FairShare(long whole) {
    free = whole;
    share = Math.max(1, whole * 2 / 5);
  }

  /** Returns a budget of memory, in bytes: the largest heap, divided by this number. */
  public static FairShare ofHeap(int divisor) {
    return new FairShare(Runtime.getRuntime().maxMemory() / divisor);
  }

  /** Returns the most that one caller can ever hold. */
  public long share() {
    return share;
  }

  /** Returns a claim that holds nothing yet. */
  public Claim claim(String caller) {
    return new Claim(caller);
  }

  /** What one request holds. Closing it gives all of that back, and may be repeated. */
  public final class Claim implements AutoCloseable {
    private final String caller;
    private long amount;

    private Claim(String caller) {
      this.caller = caller;
    }

    /** Makes it hold this amount and returns null, or changes nothing and says why. */
    public @Nullable Shortage resize(long wanted) {
      synchronized (FairShare.this) {
        long more = wanted - amount;
        long before = held.getOrDefault(caller, 0L);
        if (wanted > share) {
          return Shortage.TOO_LARGE;
        } else if (more > 0 && before + more > Math.min(share, 2 * (free - more))) {
          return before > amount ? Shortage.SHARE_IN_USE : Shortage.BUSY;
        } else if (before + more == 0) {
          held.remove(caller);
        } else {
          held.put(caller, before + more);
        }
        free -= more;
        amount = wanted;
        return null;
      }
    }

    @Override
    public void close() {
      var unusedSinceShrinkingSucceeds = resize(0);
    }
  }
}
