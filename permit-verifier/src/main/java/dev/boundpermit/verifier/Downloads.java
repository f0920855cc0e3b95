package dev.boundpermit.verifier;

import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A verifier's fetches. Whoever wants a URL that is being fetched gets that fetch's answer. */
final class Downloads {
  private static final int MAX_BYTES = 1024 * 1024;

  private final Fetcher fetcher;
  private final Map<URI, FutureTask<byte[]>> running = new ConcurrentHashMap<>();

  Downloads(Fetcher fetcher) {
    this.fetcher = fetcher;
  }

  byte[] get(URI url) throws ExecutionException, InterruptedException {
    FutureTask<byte[]> mine = new FutureTask<>(() -> fetcher.fetch(url, MAX_BYTES));
    FutureTask<byte[]> earlier = running.putIfAbsent(url, mine);
    if (earlier != null) {
      return earlier.get();
    }
    mine.run();
    running.remove(url, mine);
    return mine.get();
  }
}
