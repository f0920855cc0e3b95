package dev.boundpermit.server.proxy;

import dev.boundpermit.core.internal.io.Uninterruptibles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Looks the service's name up within a deadline. That takes another thread, because a resolver
 * cannot be interrupted, so each answer is used for a second. Thread-safe.
 */
final class ServiceAddresses {
  private static final long KEPT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Finds the addresses of the service's name. */
  interface Resolver {
    List<InetAddress> resolve() throws UnknownHostException;
  }

  private record Found(List<InetAddress> addresses, long atNanos) {}

  private final Resolver resolver;
  private final Executor threads;
  private volatile @Nullable Found last;

  ServiceAddresses(Resolver resolver, Executor threads) {
    this.resolver = resolver;
    this.threads = threads;
  }

  List<InetAddress> get(Duration timeout) throws IOException, TimeoutException {
    Found known = last;
    if (known != null && System.nanoTime() - known.atNanos() < KEPT_NANOS) {
      return known.addresses();
    }
    FutureTask<List<InetAddress>> lookup = new FutureTask<>(resolver::resolve);
    threads.execute(lookup);
    try {
      List<InetAddress> addresses = Uninterruptibles.uninterruptibly(lookup, timeout);
      last = new Found(addresses, System.nanoTime());
      return addresses;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException unknown ? unknown : new IOException(e);
    }
  }
}
