package dev.boundpermit.verifier.internal.fetch;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.text.FormatException;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Caches one issuer's status lists. Each issuer has its own size limit, so that none can evict
 * another's lists.
 */
final class StatusListCache {
  private static final int CACHED_BYTES = 16 * 1024 * 1024;
  private static final int BYTES_PER_ENTRY = 8 * 1024;
  private static final int MAX_FETCHES = 4;

  /** A list's cache, with its URL, which has been checked to be under the prefix. */
  record CachedList(URI prefix, URI url, RefreshingCache<StatusListToken> cache) {}

  private final Downloads downloads;
  private final Clock clock;
  private final Semaphore fetches = new Semaphore(MAX_FETCHES, true);
  private final Cache<String, CachedList> entries =
      Caffeine.newBuilder()
          .maximumWeight(CACHED_BYTES)
          .<String, CachedList>weigher((url, entry) -> weight(entry))
          .executor(Runnable::run)
          .build();

  StatusListCache(Downloads downloads, Clock clock) {
    this.downloads = downloads;
    this.clock = clock;
  }

  /** Returns a list's cache, or throws {@link FormatException} if the list may not be fetched. */
  CachedList at(URI prefix, String url) {
    CachedList known = entries.getIfPresent(url);
    if (known != null && known.prefix().equals(prefix)) {
      return known;
    }
    URI allowed = FetchUrls.under(prefix, url);
    return entries
        .asMap()
        .compute(
            url,
            (key, earlier) ->
                new CachedList(
                    prefix,
                    allowed,
                    earlier == null ? new RefreshingCache<>(allowed, clock) : earlier.cache()));
  }

  /**
   * Does what {@link RefreshingCache#start} does, and updates the list's size in the cache once it
   * has arrived.
   */
  @CanIgnoreReturnValue
  @Nullable CompletableFuture<StatusListToken> start(
      CachedList entry, long gapMillis, Function<byte[], StatusListToken> reader) {
    CompletableFuture<StatusListToken> own =
        entry.cache().start(gapMillis, () -> load(entry.url(), reader));
    return own == null
        ? null
        : own.whenComplete(
            (token, failure) ->
                entries
                    .asMap()
                    .computeIfPresent(
                        entry.url().toString(),
                        (url, same) -> new CachedList(same.prefix(), same.url(), same.cache())));
  }

  private StatusListToken load(URI url, Function<byte[], StatusListToken> reader)
      throws IOException, ExecutionException, InterruptedException {
    if (!fetches.tryAcquire(HttpFetch.TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
      throw new IOException("too many of this issuer's lists are being fetched");
    }
    try {
      return reader.apply(downloads.get(url));
    } finally {
      fetches.release();
    }
  }

  private static int weight(CachedList entry) {
    StatusListToken token = entry.cache().within(Long.MAX_VALUE);
    return BYTES_PER_ENTRY + (token == null ? 0 : token.entries().bytes());
  }
}
