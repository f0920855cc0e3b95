package dev.boundpermit.verifier.internal.fetch;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.text.Text;
import java.net.ConnectException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Caches the document at one URL. It keeps the last good copy, and runs at most one fetch at a
 * time, on a thread of its own. A fetch that fails leaves the copy as it was.
 */
final class RefreshingCache<T> {
  private static final System.Logger LOG =
      System.getLogger("dev.boundpermit.verifier.PermitVerifier");
  private static final Duration WAIT_TIMEOUT = HttpFetch.TIMEOUT.plusSeconds(1);

  /** For so long after a failure, only the request that starts a fetch waits for it. */
  private static final long SKIP_WAIT_AFTER_FAILURE_MILLIS = 15_000;

  private static final long LOG_GAP_MILLIS = 60_000;

  /** The age counts from when the fetch began, since the answer may be as old as that. */
  private record CachedValue<T>(T value, long askedAt, long askedNanos) {}

  private record FetchFailure(String cause, long at, long loggedAt) {}

  private record FetchAttempt<T>(CompletableFuture<T> result, long askedAt, long askedNanos) {}

  private final URI url;
  private final Clock clock;
  private volatile @Nullable CachedValue<T> copy;
  private volatile @Nullable FetchFailure failure;
  private volatile @Nullable FetchAttempt<T> latest;

  RefreshingCache(URI url, Clock clock) {
    this.url = url;
    this.clock = clock;
  }

  /**
   * Returns the copy, unless it is older than this. Real time counts too, so that setting the clock
   * back gives it no longer life.
   */
  @Nullable T within(long millis) {
    CachedValue<T> held = copy;
    return held != null
            && since(held.askedAt()) <= millis
            && (System.nanoTime() - held.askedNanos()) / 1_000_000 <= millis
        ? held.value()
        : null;
  }

  /**
   * Starts a fetch and returns it, unless one is running or the last was started within the gap.
   */
  @CanIgnoreReturnValue
  @Nullable CompletableFuture<T> start(long gapMillis, Callable<T> load) {
    if (!isDue(gapMillis)) {
      return null;
    }
    FetchAttempt<T> attempt =
        new FetchAttempt<>(new CompletableFuture<>(), clock.millis(), System.nanoTime());
    synchronized (this) {
      if (!isDue(gapMillis)) {
        return null;
      }
      latest = attempt;
    }
    try {
      DaemonThreads.start("fetch", () -> run(attempt, load));
    } catch (OutOfMemoryError noThread) {
      fail(attempt, noThread);
    }
    return attempt.result();
  }

  /**
   * Waits for the caller's own fetch, or else for one that is running and likely to succeed.
   *
   * @return whether the caller's own succeeded
   */
  @CanIgnoreReturnValue
  boolean await(@Nullable CompletableFuture<T> own) {
    FetchAttempt<T> attempt = latest;
    FetchFailure last = failure;
    if (attempt == null
        || (own == null && last != null && since(last.at()) < SKIP_WAIT_AFTER_FAILURE_MILLIS)) {
      return false;
    }
    try {
      Objects.requireNonNullElse(own, attempt.result())
          .get(WAIT_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
      return own != null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (ExecutionException | TimeoutException e) {
      return false;
    }
  }

  boolean isFailing() {
    return failure != null;
  }

  /** Says why there is no answer: the last fetch's failure, or else these words. */
  String explain(String otherwise) {
    FetchFailure last = failure;
    return quote(url.toString()) + ": " + (last == null ? otherwise : last.cause());
  }

  /**
   * Returns the distance from now in either direction, so that a clock that was set far back does
   * not delay the next fetch.
   */
  long since(long millis) {
    return Math.abs(clock.millis() - millis);
  }

  private boolean isDue(long gapMillis) {
    FetchAttempt<T> attempt = latest;
    return attempt == null || (attempt.result().isDone() && since(attempt.askedAt()) >= gapMillis);
  }

  private void run(FetchAttempt<T> attempt, Callable<T> load) {
    try {
      T value = load.call();
      copy = new CachedValue<>(value, attempt.askedAt(), attempt.askedNanos());
      if (failure != null) {
        failure = null;
        LOG.log(System.Logger.Level.INFO, explain("it can be used again"));
      }
      attempt.result().complete(value);
    } catch (Throwable e) {
      fail(attempt, e);
    }
  }

  private void fail(FetchAttempt<T> attempt, Throwable e) {
    try {
      FetchFailure last = failure;
      long now = clock.millis();
      long loggedAt =
          last != null && since(last.loggedAt()) < LOG_GAP_MILLIS ? last.loggedAt() : now;
      failure = new FetchFailure(causeOf(e), now, loggedAt);
      if (last == null || loggedAt != last.loggedAt()) {
        LOG.log(System.Logger.Level.WARNING, "cannot use " + explain(""));
      }
    } finally {
      attempt.result().completeExceptionally(e);
    }
  }

  static String causeOf(Throwable failure) {
    Throwable e = failure;
    // Skips the wrappers that say nothing of their own.
    while (e.getCause() != null && e.getCause().toString().equals(e.getMessage())) {
      e = e.getCause();
    }
    String fallback = e instanceof ConnectException ? "no connection could be made" : e.toString();
    return Text.printable(Objects.toString(e.getMessage(), fallback));
  }
}
