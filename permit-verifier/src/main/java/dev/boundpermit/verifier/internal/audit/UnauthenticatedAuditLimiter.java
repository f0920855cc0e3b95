package dev.boundpermit.verifier.internal.audit;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.verifier.internal.context.VerdictSummary;
import dev.boundpermit.verifier.internal.context.VerificationContext;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Limits how many unauthenticated requests a minute get an audit event of their own, and counts the
 * rest. Anyone can send such requests, and could otherwise fill the log.
 */
final class UnauthenticatedAuditLimiter {
  private static final Duration FLUSH_DELAY = Duration.ofMinutes(1);

  private record CountKey(String trustVersion, Mode mode, VerdictSummary summary) {}

  private final int perMinute;
  private final AuditSinks sinks;
  private final Supplier<Instant> time;

  @GuardedBy("this")
  private final Map<CountKey, Long> unlogged = new LinkedHashMap<>();

  @GuardedBy("this")
  private long minute;

  @GuardedBy("this")
  private int logged;

  UnauthenticatedAuditLimiter(int perMinute, AuditSinks sinks, Supplier<Instant> time) {
    this.perMinute = perMinute;
    this.sinks = sinks;
    this.time = time;
  }

  /** Tells whether a request gets its own event. If not, it is counted. */
  synchronized boolean admit(VerificationContext context, VerdictSummary summary, Mode mode) {
    // A step back by one minute is ignored. Otherwise, requests that overtake each other at the
    // turn of the minute would reset the count.
    long now = context.at == null ? minute : context.at.getEpochSecond() / 60;
    if (now > minute || now < minute - 1) {
      minute = now;
      logged = 0;
    }
    if (logged < perMinute) {
      logged++;
      return true;
    }
    if (unlogged.isEmpty()) {
      DaemonThreads.later("audit", FLUSH_DELAY, this::flush);
    }
    unlogged.merge(new CountKey(context.trust.version(), mode, summary), 1L, Long::sum);
    return false;
  }

  void flush() {
    Map<CountKey, Long> counts = take();
    if (!counts.isEmpty()) {
      sinks.send(() -> counts.entrySet().stream().map(this::event).toList(), true);
    }
  }

  private synchronized Map<CountKey, Long> take() {
    Map<CountKey, Long> counts = new LinkedHashMap<>(unlogged);
    unlogged.clear();
    return counts;
  }

  private AuditEvent event(Map.Entry<CountKey, Long> counted) {
    CountKey kind = counted.getKey();
    return AuditEvents.ofUnlogged(
        time.get(), kind.trustVersion(), kind.mode(), kind.summary(), counted.getValue());
  }
}
