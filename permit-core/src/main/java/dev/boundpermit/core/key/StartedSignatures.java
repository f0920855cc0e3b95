package dev.boundpermit.core.key;

import static java.util.Objects.requireNonNull;

import java.lang.ref.WeakReference;
import java.security.GeneralSecurityException;
import java.security.Provider;
import java.security.Signature;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Starting a {@link Signature} converts its key, so started ones are kept for the next callers.
 * There are as many as ran at once, and the collector may take them, with their buffers.
 * Thread-safe.
 */
final class StartedSignatures {
  /** Gives a new instance its key. */
  interface Start {
    void init(Signature signature) throws GeneralSecurityException;
  }

  /** Makes or checks one whole signature. */
  interface Operation<T> {
    T run(Signature started) throws GeneralSecurityException;
  }

  private final Start start;
  private final Deque<WeakReference<Signature>> spares = new ConcurrentLinkedDeque<>();

  StartedSignatures(Start start) {
    this.start = start;
  }

  /** An instance whose operation throws is not used again, since it may hold part of a message. */
  <T> T use(Provider provider, Operation<T> operation) throws GeneralSecurityException {
    WeakReference<Signature> kept = spares.pollFirst();
    Signature signature = kept == null ? null : kept.get();
    if (signature == null) {
      signature = Signature.getInstance("Ed25519", provider);
      start.init(signature);
      kept = new WeakReference<>(signature);
    }
    T result = operation.run(signature);
    spares.addFirst(requireNonNull(kept));
    return result;
  }
}
