package dev.boundpermit.verifier.store;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A store that writes on threads of its own. The verifier hands it each call without blocking, and
 * so saves a switch to one of its own threads. No store has to implement this.
 *
 * <p>Neither method may block. Each answers as its blocking form would, only once the write is
 * durable, and fails its future where that would throw. An empty answer means that nothing was
 * changed, and the verifier then calls the blocking form. Cancelling a future must succeed only if
 * its call has not started and never will.
 */
public interface QueuedConsumeStore extends ConsumeStore {
  /** Queues what {@link #reserve} does. */
  CompletableFuture<Optional<ReserveResult>> queueReserve(Reservation reservation);

  /** Queues what {@link #complete} does. */
  CompletableFuture<Optional<Boolean>> queueComplete(String key, Completion completion);
}
