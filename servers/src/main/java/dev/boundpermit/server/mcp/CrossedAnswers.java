package dev.boundpermit.server.mcp;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Notices an answer that crossed its call's cancellation on the way. A client ignores such an
 * answer, so the journal must be told that it was not delivered.
 */
final class CrossedAnswers {
  /** A cancellation that comes later than this was sent after the answer had arrived. */
  private static final Duration CROSSING = Duration.ofSeconds(2);

  private record Sent(Runnable ifIgnored, long at) {
    boolean isOld() {
      return System.nanoTime() - at > CROSSING.toNanos();
    }
  }

  private final Map<Object, Sent> byRequestId = new LinkedHashMap<>();

  /** Notes an answer, before it is written. */
  synchronized void sending(Object id, Runnable ifIgnored) {
    byRequestId.remove(id);
    byRequestId.put(id, new Sent(ifIgnored, System.nanoTime()));
    var oldest = byRequestId.values().iterator();
    while (oldest.hasNext() && oldest.next().isOld()) {
      oldest.remove();
    }
  }

  /** Forgets an answer that the journal knows was not delivered, or whose id is used again. */
  void forget(Object id) {
    var unused = remove(id);
  }

  /** Takes the cancellation of a request that has been answered. */
  void cancelled(Object id) {
    remove(id).filter(sent -> !sent.isOld()).ifPresent(sent -> sent.ifIgnored.run());
  }

  private synchronized Optional<Sent> remove(Object id) {
    return Optional.ofNullable(byRequestId.remove(id));
  }
}
