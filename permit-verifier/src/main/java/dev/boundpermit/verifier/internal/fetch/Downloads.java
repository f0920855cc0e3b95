package dev.boundpermit.verifier.internal.fetch;

import dev.boundpermit.core.internal.io.DaemonThreads;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs a verifier's downloads. Callers that want the same URL at the same time share one download.
 */
final class Downloads {
  /** Gets the body at a URL, and reads no more than the limit. */
  public interface Client {
    byte[] get(URI url, int maxBytes) throws IOException, InterruptedException;
  }

  private static final int MAX_BYTES = 1024 * 1024;

  /**
   * A user's fetcher may have no timeout. Without this one, a single hang would stop all
   * refreshing.
   */
  private static final Duration DEADLINE = HttpFetch.TIMEOUT.plusMillis(500);

  private final Client client;
  private final Map<URI, FutureTask<byte[]>> running = new ConcurrentHashMap<>();

  Downloads(Client client) {
    this.client = client;
  }

  byte[] get(URI url) throws IOException, ExecutionException, InterruptedException {
    FutureTask<byte[]> mine = new FutureTask<>(() -> client.get(url, MAX_BYTES));
    FutureTask<byte[]> earlier = running.putIfAbsent(url, mine);
    try {
      if (earlier == null) {
        DaemonThreads.start("fetch", mine);
      }
      byte[] body =
          Objects.requireNonNullElse(earlier, mine).get(DEADLINE.toMillis(), TimeUnit.MILLISECONDS);
      if (body.length > MAX_BYTES) {
        throw new IOException("the response has more than " + MAX_BYTES + " bytes");
      }
      return body;
    } catch (TimeoutException | CancellationException e) {
      throw new IOException("the fetcher did not answer within " + DEADLINE.toMillis() + " ms", e);
    } finally {
      mine.cancel(true);
      running.remove(url, mine);
    }
  }
}
