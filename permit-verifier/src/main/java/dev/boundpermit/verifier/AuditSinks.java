package dev.boundpermit.verifier;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.AuditSink;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A verifier's sinks as one, which knows whether it is failing and how much it has lost. */
final class AuditSinks {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit.audit");

  private final List<AuditSink> sinks;
  private final Duration deadline;
  private final Supplier<Instant> time;
  private final AtomicLong lost = new AtomicLong();
  private final AtomicLong untold = new AtomicLong();
  private final AtomicReference<@Nullable String> failure = new AtomicReference<>();
  private final AtomicLong warnedAt = new AtomicLong(System.nanoTime() - TimeUnit.HOURS.toNanos(1));

  AuditSinks(List<AuditSink> sinks, Duration deadline, Supplier<Instant> time) {
    this.sinks = List.copyOf(sinks);
    this.deadline = deadline;
    this.time = time;
  }

  boolean isEmpty() {
    return sinks.isEmpty();
  }

  boolean isFailing() {
    return failure.get() != null;
  }

  long lost() {
    return lost.get();
  }

  /** Returns why the sinks are failing, unless they now take the event that tells of the loss. */
  Optional<String> probe() {
    return isFailing() ? send(List::of, true) : Optional.empty();
  }

  /** Returns why the events are not known to be kept; with no waiting, nothing. It never throws. */
  @CanIgnoreReturnValue
  Optional<String> send(Supplier<List<AuditEvent>> source, boolean wait) {
    long earlier = untold.getAndSet(0);
    int count = 1;
    CompletableFuture<Void> kept;
    try {
      List<AuditEvent> events = new ArrayList<>(source.get());
      count = events.size();
      if (earlier > 0 || count == 0) {
        events.add(0, Events.ofLoss(time.get(), earlier));
      }
      List<AuditEvent> all = List.copyOf(events);
      kept =
          CompletableFuture.allOf(
              sinks.stream().map(sink -> submit(sink, all)).toArray(CompletableFuture<?>[]::new));
    } catch (RuntimeException | Error e) {
      kept = CompletableFuture.failedFuture(e);
    }
    int mine = count;
    CompletableFuture<Optional<String>> result = kept.handle((done, e) -> settle(e, mine, earlier));
    return wait ? await(result) : Optional.empty();
  }

  private static CompletableFuture<Void> submit(AuditSink sink, List<AuditEvent> events) {
    try {
      return requireNonNull(sink.submit(events), "the sink answered null");
    } catch (Throwable e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private Optional<String> settle(@Nullable Throwable thrown, int count, long earlier) {
    if (thrown == null) {
      failure.set(null);
      return Optional.empty();
    }
    lost.addAndGet(count);
    untold.addAndGet(count + earlier);
    Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
    return failing(
        cause instanceof IOException && cause.getMessage() != null
            ? cause.getMessage()
            : "the audit log failed: " + cause);
  }

  /** An interrupt does not end the wait: a thread that is being stopped must log what it did. */
  private Optional<String> await(CompletableFuture<Optional<String>> result) {
    try {
      return result.isDone()
          ? result.join()
          : result.copy().orTimeout(deadline.toMillis(), TimeUnit.MILLISECONDS).join();
    } catch (CompletionException late) {
      return failing("the audit log did not answer within " + deadline.toMillis() + " ms");
    }
  }

  private Optional<String> failing(String why) {
    String line = Text.printable(why);
    failure.set(line);
    long last = warnedAt.get();
    if (System.nanoTime() - last > TimeUnit.MINUTES.toNanos(1)
        && warnedAt.compareAndSet(last, System.nanoTime())) {
      LOG.log(System.Logger.Level.ERROR, line + "; events lost so far: " + lost.get());
    }
    return Optional.of(line);
  }
}
