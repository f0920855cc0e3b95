package dev.boundpermit.verifier.internal.store;

import dev.boundpermit.verifier.internal.store.DurableRecords.Conditions;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Calls that waited together, and so share one round trip and one sync. The database sets each
 * call's result. A call that it leaves without one has changed nothing, and is made again alone.
 */
public record Batch(List<Reserve> reserves, List<Complete> completes) {
  /** One call, from the moment it is queued until its caller is answered. */
  public abstract static sealed class Call<T> {
    public final String key;
    public @Nullable T result;

    private Call(String key) {
      this.key = key;
    }
  }

  /** The arguments of {@link DurableRecords#reserve}. */
  public static final class Reserve extends Call<ReserveResult> {
    public final Reservation reservation;
    public final long keepUntil;
    public final Conditions conditions;

    Reserve(Reservation reservation, long keepUntil, Conditions conditions) {
      super(reservation.key());
      this.reservation = reservation;
      this.keepUntil = keepUntil;
      this.conditions = conditions;
    }
  }

  /** The arguments of {@link DurableRecords#complete}. */
  public static final class Complete extends Call<Boolean> {
    public final Completion completion;
    public final byte[] encoded;

    Complete(String key, Completion completion) {
      super(key);
      this.completion = completion;
      encoded = completion.encode();
    }
  }

  public int size() {
    return reserves.size() + completes.size();
  }

  /** Says that the whole batch was rolled back, so that only a call that is at fault will fail. */
  public void leaveUnanswered() {
    reserves.forEach(call -> call.result = null);
    completes.forEach(call -> call.result = null);
  }

  /** Returns what to remember of the last reservation that was granted, if any was. */
  public Optional<DurableRecords.LastGrant> lastGrant() {
    for (int i = reserves.size() - 1; i >= 0; i--) {
      Optional<DurableRecords.LastGrant> grant =
          reserves.get(i).result instanceof ReserveResult.Granted
              ? DurableRecords.LastGrant.of(reserves.get(i).reservation)
              : Optional.empty();
      if (grant.isPresent()) {
        return grant;
      }
    }
    return Optional.empty();
  }
}
