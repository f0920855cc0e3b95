package dev.boundpermit.server.proxy;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.util.component.Graceful;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * The requests under way that need no permit. It bounds their memory, and ends them when the server
 * stops, since a stream or a slow upload might never end by itself.
 */
final class OpenExchanges implements Graceful {
  /** What one holds besides its head: two connections, and their buffers. */
  private static final int BYTES_EACH = 24 * 1024;

  private static final int BYTES_IN_ALL =
      (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4);

  /** How many there can be at most. */
  static final int LIMIT = BYTES_IN_ALL / BYTES_EACH;

  private static final Duration SWEEP_INTERVAL = Duration.ofMillis(500);

  private final Map<OpenExchange, Integer> active = new ConcurrentHashMap<>();
  private final Semaphore freeBytes = new Semaphore(BYTES_IN_ALL);
  private final Scheduler scheduler;
  private final Duration stopTimeout;
  private volatile boolean stopping;

  /**
   * @param stopTimeout how long an ordinary request may still take once the server is stopping
   */
  OpenExchanges(Scheduler scheduler, Duration stopTimeout) {
    this.scheduler = scheduler;
    this.stopTimeout = stopTimeout;
  }

  boolean tryAdd(OpenExchange exchange) {
    int bytes = BYTES_EACH + headBytes(exchange);
    if (!freeBytes.tryAcquire(bytes)) {
      return false;
    }
    active.put(exchange, bytes);
    return true;
  }

  void remove(OpenExchange exchange) {
    Integer bytes = active.remove(exchange);
    if (bytes != null) {
      freeBytes.release(bytes);
    }
  }

  /** Counts the text a few times over, for its copies, and the objects that hold each field. */
  private static int headBytes(OpenExchange exchange) {
    return 6 * exchange.getHttpURI().asString().length()
        + exchange.getHeaders().stream()
            .mapToInt(field -> 160 + 2 * (field.getName().length() + field.getValue().length()))
            .sum();
  }

  @Override
  public CompletableFuture<@Nullable Void> shutdown() {
    stopping = true;
    sweepLater(System.nanoTime() + stopTimeout.toNanos());
    // The server waits for their connections.
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public boolean isShutdown() {
    return stopping;
  }

  private void sweepLater(long deadline) {
    scheduler.schedule(
        () -> {
          boolean late = System.nanoTime() - deadline >= 0;
          active.keySet().stream()
              .filter(each -> late || each.mayNeverEnd())
              .forEach(OpenExchange::stop);
          if (!active.isEmpty()) {
            sweepLater(deadline);
          }
        },
        SWEEP_INTERVAL);
  }
}
