package dev.boundpermit.verifier.internal.audit;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.AuditSink;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One sink, with whether it is failing and how many lost events have not yet been reported to it.
 */
final class MonitoredSink {
  private final AuditSink sink;
  private final Supplier<Instant> time;
  private final AtomicLong unreported = new AtomicLong();
  volatile boolean failing;

  MonitoredSink(AuditSink sink, Supplier<Instant> time) {
    this.sink = sink;
    this.time = time;
  }

  /**
   * Submits events, after one that reports any earlier loss. With no events it submits that report
   * alone. It never throws.
   */
  CompletableFuture<Void> submit(List<AuditEvent> events) {
    long earlier = unreported.getAndSet(0);
    CompletableFuture<Void> kept;
    try {
      List<AuditEvent> all =
          earlier > 0 || events.isEmpty()
              ? Stream.concat(Stream.of(AuditEvents.ofLoss(time.get(), earlier)), events.stream())
                  .toList()
              : events;
      kept = requireNonNull(sink.submit(all), "the sink answered null");
    } catch (Throwable e) {
      kept = CompletableFuture.failedFuture(e);
    }
    return kept.whenComplete(
        (done, thrown) -> {
          if (thrown == null) {
            failing = false;
          } else {
            lose(earlier + events.size());
          }
        });
  }

  void checkWritable() throws IOException {
    sink.checkWritable();
  }

  void lose(long count) {
    unreported.addAndGet(count);
    failing = true;
  }
}
