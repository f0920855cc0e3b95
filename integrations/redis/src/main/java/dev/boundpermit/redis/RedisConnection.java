package dev.boundpermit.redis;

import static dev.boundpermit.core.internal.text.Text.printable;

import dev.boundpermit.verifier.store.ConsumeStoreException;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a server whose settings have been checked. It reconnects on demand: Lettuce's
 * own reconnection would send a command a second time, and would not check the new server.
 */
final class RedisConnection {
  /** How long a connection may be silent before another takes its place. */
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  private final RedisClient client;
  private final boolean assumeDurable;
  private final ReentrantLock connecting = new ReentrantLock();
  private volatile @Nullable StatefulRedisConnection<String, String> connection;
  private volatile boolean closed;

  RedisConnection(String url, boolean assumeDurable) {
    this.assumeDurable = assumeDurable;
    client = RedisClient.create(parse(url));
    client.setOptions(
        ClientOptions.builder()
            .autoReconnect(false)
            .socketOptions(SocketOptions.builder().connectTimeout(TIMEOUT).build())
            .build());
  }

  <T> T call(Function<RedisCommands<String, String>, T> work) {
    try {
      StatefulRedisConnection<String, String> open = open();
      try {
        return work.apply(open.sync());
      } catch (RedisException e) {
        // The name may by now lead to another server.
        if (e instanceof RedisCommandTimeoutException
            || Objects.toString(e.getMessage()).contains("READONLY")) {
          open.close();
        }
        throw e;
      }
    } catch (RedisException e) {
      String cause = e.getCause() == null ? "" : ": " + e.getCause().getMessage();
      throw new ConsumeStoreException("Redis: " + printable(e.getMessage() + cause), e);
    }
  }

  /** Tells whether the server refused a write for lack of memory. Only its error's text says so. */
  static boolean isFull(ConsumeStoreException failure) {
    return failure.getCause() instanceof RedisCommandExecutionException refusal
        && Objects.toString(refusal.getMessage()).contains("OOM command not allowed");
  }

  /**
   * Closes the connection if the settings are wrong, so that no call succeeds until they are right.
   */
  void requireDurable() {
    var unused =
        call(
            redis -> {
              try {
                DurabilitySettings.require(redis, assumeDurable);
                return true;
              } catch (ConsumeStoreException wrong) {
                Optional.ofNullable(connection).ifPresent(StatefulRedisConnection::close);
                throw wrong;
              }
            });
  }

  void close() {
    closed = true;
    client.shutdown(Duration.ZERO, Duration.ofSeconds(2));
  }

  private StatefulRedisConnection<String, String> open() {
    StatefulRedisConnection<String, String> current = connection;
    if (current != null && current.isOpen()) {
      return current;
    }
    try {
      connecting.lockInterruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConsumeStoreException("Redis: interrupted while connecting", e);
    }
    try {
      current = connection;
      if (current == null || !current.isOpen()) {
        current = reconnect(current);
        connection = current;
      }
      return current;
    } finally {
      connecting.unlock();
    }
  }

  private StatefulRedisConnection<String, String> reconnect(
      @Nullable StatefulRedisConnection<String, String> broken) {
    if (closed) {
      throw new ConsumeStoreException("the store is closed");
    }
    connection = null;
    if (broken != null) {
      broken.close();
    }
    StatefulRedisConnection<String, String> fresh = client.connect();
    try {
      DurabilitySettings.require(fresh.sync(), assumeDurable);
      return fresh;
    } catch (RuntimeException e) {
      fresh.close();
      throw e;
    }
  }

  @SuppressWarnings("UnusedException") // The parser's message has the URL, and so the password.
  private static RedisURI parse(String url) {
    try {
      RedisURI uri = RedisURI.create(url);
      // Lettuce would take a part of the password for the host, look that name up, and show it.
      if (url.matches("(?s)[^/]*//[^/?#]*[/?#].*@.*")
          || Objects.toString(uri.getHost(), "").matches("[^\\[].*:.*|:.*")) {
        throw new IllegalArgumentException();
      }
      uri.setTimeout(TIMEOUT);
      return uri;
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new IllegalArgumentException(
          "the store's URL is not one such as redis://user:password@host:6379/0; percent-encode any"
              + " punctuation in the password");
    }
  }
}
