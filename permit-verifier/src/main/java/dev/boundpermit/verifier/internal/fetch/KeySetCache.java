package dev.boundpermit.verifier.internal.fetch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.time.Clock;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The key set at one URL, refreshed in the background. Nimbus's remote key source is not used,
 * because it accepts invalid keys, follows redirects and has its own clock.
 */
public final class KeySetCache {
  private static final long UNKNOWN_KEY_GAP_MILLIS = 30_000;
  private static final long RETRY_MILLIS = 10_000;

  /** Anyone can make up a kid, and must not tie up all of a server's threads with it. */
  private static final int MAX_WAITING = 100;

  private final URI url;
  private final Downloads downloads;
  private final Clock clock;
  private final RefreshingCache<PublishedKeys> cache;
  private final Semaphore waiting = new Semaphore(MAX_WAITING);
  private volatile long refreshMillis;
  private volatile long maxAgeMillis;
  private volatile boolean retired;

  @GuardedBy("this")
  private OptionalLong lastUnknownKey = OptionalLong.empty();

  private KeySetCache(URI url, Downloads downloads, Clock clock) {
    this.url = url;
    this.downloads = downloads;
    this.clock = clock;
    this.cache = new RefreshingCache<>(url, clock);
  }

  static KeySetCache started(URI url, Trust trust, Downloads downloads, Clock clock) {
    KeySetCache set = new KeySetCache(url, downloads, clock);
    set.follow(trust);
    tick(new WeakReference<>(set));
    return set;
  }

  public void follow(Trust trust) {
    refreshMillis = trust.keySetRefresh().toMillis();
    maxAgeMillis = trust.keySetMaxAge().toMillis();
  }

  /** Returns why the last fetch failed, if it did. */
  public Optional<String> failure() {
    return cache.isFailing()
        ? Optional.of(cache.explain("its last fetch failed"))
        : Optional.empty();
  }

  /** Stops the background refresh. A request that needs the keys still fetches them. */
  public void retire() {
    retired = true;
  }

  /** Returns the keys that are in force, with no waiting; null if there are none. */
  @Nullable PublishedKeys cached() {
    return cache.within(maxAgeMillis);
  }

  /**
   * Returns the cached keys if they pass the test. Otherwise it fetches again, and returns keys
   * that either pass it or were fetched for this call, which shows that the wanted key is really
   * absent.
   *
   * @param wanted describes the key, for a message
   */
  PublishedKeys keysToDecide(
      Predicate<PublishedKeys> test, Supplier<String> wanted, Step step, Dependency dependency)
      throws StepFailure {
    PublishedKeys keys = cached();
    if (keys == null) {
      cache.await(refreshIfDue());
      keys = cached();
    }
    if (keys == null) {
      throw StepFailure.couldNotCheck(
          step,
          dependency,
          "there is no fresh key set from " + cache.explain("it has not answered"));
    }
    if (test.test(keys)) {
      return keys;
    }
    // Twice, since a fetch that was already running may be older than the key.
    for (int round = 0; round < 2 && waiting.tryAcquire(); round++) {
      try {
        boolean isOwn = cache.await(askForUnknownKey());
        PublishedKeys newer = cached();
        if (newer != null && (isOwn || (!newer.equals(keys) && test.test(newer)))) {
          return newer;
        }
        keys = Objects.requireNonNullElse(newer, keys);
      } finally {
        waiting.release();
      }
    }
    throw StepFailure.couldNotCheck(
        step,
        dependency,
        wanted.get()
            + " is not among the keys last fetched from "
            + cache.explain("it may be new, and they are asked for once in 30 s")
            + keys.passedOver());
  }

  private synchronized @Nullable CompletableFuture<PublishedKeys> askForUnknownKey() {
    if (lastUnknownKey.isPresent()
        && cache.since(lastUnknownKey.getAsLong()) < UNKNOWN_KEY_GAP_MILLIS) {
      return null;
    }
    CompletableFuture<PublishedKeys> own = cache.start(0, this::load);
    if (own != null) {
      lastUnknownKey = OptionalLong.of(clock.millis());
    }
    return own;
  }

  @CanIgnoreReturnValue
  private @Nullable CompletableFuture<PublishedKeys> refreshIfDue() {
    return cache.start(
        cache.isFailing() ? Math.min(RETRY_MILLIS, refreshMillis) : refreshMillis, this::load);
  }

  private PublishedKeys load() throws IOException, ExecutionException, InterruptedException {
    return new PublishedKeys(downloads.get(url), cache.within(Long.MAX_VALUE));
  }

  /**
   * Refreshes in the background, or the first request after a quiet hour could be checked against a
   * withdrawn key. It ends when the verifier is garbage-collected.
   */
  private static void tick(WeakReference<KeySetCache> reference) {
    KeySetCache set = reference.get();
    if (set != null && !set.retired) {
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run)
          .execute(() -> tick(reference));
      set.refreshIfDue();
    }
  }
}
