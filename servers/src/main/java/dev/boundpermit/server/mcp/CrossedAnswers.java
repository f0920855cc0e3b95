package dev.boundpermit.server.mcp;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.internal.decider.ExactJson;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The answers that crossed their calls' cancellations on the way. A client ignores such an answer,
 * though the journal has it as delivered. So the same call, sent again, gets it from here.
 */
final class CrossedAnswers {
  /** A cancellation that comes later than this was sent after the answer had arrived. */
  private static final Duration CROSSING = Duration.ofSeconds(2);

  private static final int MOST_KEPT = 1000;

  private record Sent(ToolRequest call, Outcome outcome, long at) {
    boolean isOld() {
      return System.nanoTime() - at > CROSSING.toNanos();
    }
  }

  private final Map<Object, Sent> byRequestId = new LinkedHashMap<>();
  private final Map<List<String>, Outcome> ignored = new LinkedHashMap<>();

  /** Notes an answer, before it is written. */
  synchronized void sending(Object id, ToolRequest call, Outcome outcome) {
    byRequestId.remove(id);
    byRequestId.put(id, new Sent(call, outcome, System.nanoTime()));
    var oldest = byRequestId.values().iterator();
    while (oldest.hasNext() && oldest.next().isOld()) {
      oldest.remove();
    }
  }

  /** Forgets an answer that the journal knows was not delivered, or whose id is used again. */
  synchronized void forget(Object id) {
    byRequestId.remove(id);
  }

  /** Takes the cancellation of a request that has been answered. */
  synchronized void cancelled(Object id) {
    Sent sent = byRequestId.remove(id);
    if (sent != null && !sent.isOld()) {
      keep(sent.call, sent.outcome);
    }
  }

  synchronized void keep(ToolRequest call, Outcome outcome) {
    ignored.put(action(call), outcome);
    if (ignored.size() > MOST_KEPT) {
      ignored.remove(ignored.keySet().iterator().next());
    }
  }

  /** Removes and returns the outcome of an equal call, if the client ignored one. */
  synchronized Optional<Outcome> take(ToolRequest call) {
    return Optional.ofNullable(ignored.isEmpty() ? null : ignored.remove(action(call)));
  }

  private static List<String> action(ToolRequest call) {
    return List.of(call.name(), ExactJson.normalized(call.arguments()));
  }
}
