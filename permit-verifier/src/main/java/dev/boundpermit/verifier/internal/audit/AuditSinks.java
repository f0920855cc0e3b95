package dev.boundpermit.verifier.internal.audit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.AuditSink;
import dev.boundpermit.core.internal.io.Probe;
import dev.boundpermit.core.internal.io.Uninterruptibles;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Sends events to all of a verifier's sinks, and tracks whether any is failing and how many events
 * were lost.
 */
final class AuditSinks {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit.audit");

  private final List<MonitoredSink> sinks;
  private final Duration deadline;
  private final Probe writable;

  private final AtomicLong lost = new AtomicLong();

  private final AtomicLong warnedAt = new AtomicLong(System.nanoTime() - TimeUnit.HOURS.toNanos(1));

  AuditSinks(List<AuditSink> sinks, Duration deadline, Supplier<Instant> time) {
    this.sinks = sinks.stream().map(sink -> new MonitoredSink(sink, time)).toList();
    this.deadline = deadline;
    writable = new Probe("the audit log", deadline, this::checkWritable);
  }

  boolean isEmpty() {
    return sinks.isEmpty();
  }

  boolean isFailing() {
    for (MonitoredSink sink : sinks) {
      if (sink.failing) {
        return true;
      }
    }
    return false;
  }

  long lost() {
    return lost.get();
  }

  /**
   * Tries the failing sinks again, with an event that reports the loss. Returns why they still
   * fail, if they do.
   */
  Optional<String> probe() {
    return isFailing()
        ? send(sinks.stream().filter(sink -> sink.failing).toList(), List::of, true)
        : Optional.empty();
  }

  /** Returns why a sink could not keep an event now, even if none has been lost yet. */
  Optional<String> writeFailure() {
    return isEmpty() ? Optional.empty() : writable.failure().map(AuditSinks::describe);
  }

  private void checkWritable() throws IOException {
    for (MonitoredSink sink : sinks) {
      sink.checkWritable();
    }
  }

  /**
   * Sends events, and never throws. If it waits, it returns why they may not have been stored.
   * Otherwise it returns empty.
   */
  @CanIgnoreReturnValue
  Optional<String> send(Supplier<List<AuditEvent>> source, boolean wait) {
    return send(sinks, source, wait);
  }

  private Optional<String> send(
      List<MonitoredSink> to, Supplier<List<AuditEvent>> source, boolean wait) {
    List<AuditEvent> events;
    try {
      events = List.copyOf(source.get());
    } catch (RuntimeException | Error e) {
      to.forEach(sink -> sink.lose(1));
      Optional<String> why = lose(1, e);
      return wait ? why : Optional.empty();
    }
    List<CompletableFuture<Void>> kept = to.stream().map(sink -> sink.submit(events)).toList();
    CompletableFuture<Optional<String>> result =
        CompletableFuture.allOf(kept.toArray(CompletableFuture<?>[]::new))
            .handle((done, e) -> e == null ? Optional.empty() : lose(events.size(), e));
    if (!wait) {
      return Optional.empty();
    }
    try {
      return Uninterruptibles.uninterruptibly(result, deadline);
    } catch (TimeoutException | ExecutionException late) {
      IntStream.range(0, to.size())
          .filter(i -> !kept.get(i).isDone())
          .forEach(i -> to.get(i).lose(0));
      return failing("the audit log did not answer within " + deadline.toMillis() + " ms");
    }
  }

  private Optional<String> lose(int count, Throwable thrown) {
    lost.addAndGet(count);
    Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
    return failing(describe(Objects.requireNonNullElse(cause, thrown)));
  }

  private static String describe(Throwable cause) {
    boolean isExpected = cause instanceof IOException || cause instanceof TimeoutException;
    return Text.printable(
        isExpected && cause.getMessage() != null
            ? cause.getMessage()
            : "the audit log failed: " + cause);
  }

  private Optional<String> failing(String line) {
    long last = warnedAt.get();
    if (System.nanoTime() - last > TimeUnit.MINUTES.toNanos(1)
        && warnedAt.compareAndSet(last, System.nanoTime())) {
      LOG.log(System.Logger.Level.ERROR, line + "; events lost so far: " + lost.get());
    }
    return Optional.of(line);
  }
}
