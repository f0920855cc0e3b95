package dev.boundpermit.server.mcp;

import static dev.boundpermit.server.mcp.wire.RpcException.INTERNAL_ERROR;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.server.mcp.upstream.McpServer;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** What all the sessions of one process share: the server, the policies and the threads. */
public final class Gateway implements AutoCloseable {
  private static final int MOST_THREADS = 256;
  private static final int MOST_REMEMBERED_WARNINGS = 1000;

  /** How long the calls that a stop cuts off have to be reported. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  final GatewaySettings settings;
  final Policies policies;

  private final McpServer server;
  private final Set<Session> sessions = ConcurrentHashMap.newKeySet();
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private final ThreadPoolExecutor workers =
      new ThreadPoolExecutor(
          0,
          MOST_THREADS,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          DaemonThreads.named("mcp"));
  private volatile boolean isClosed;

  /** Makes a gateway, which closes the server with itself. It does not wait for the decider. */
  public Gateway(GatewaySettings settings, McpServer server) {
    this.settings = settings;
    this.server = server;
    policies =
        new Policies(
            settings,
            () -> DaemonThreads.start("mcp-notify", () -> sessions.forEach(Session::toolsChanged)));
    watchPolicies(Duration.ZERO);
  }

  /** Returns why no tool can run now. */
  public Optional<String> failure() {
    return policies.failure();
  }

  /** Ends every session, with its process, and reports the calls that this cuts off. */
  @Override
  public synchronized void close() {
    if (isClosed) {
      return;
    }
    isClosed = true;
    // Each may take seconds, so they end side by side.
    Executor ownThread = work -> DaemonThreads.start("mcp-stop", work);
    CompletableFuture.allOf(
            sessions.stream()
                .map(session -> CompletableFuture.runAsync(session::close, ownThread))
                .toArray(CompletableFuture<?>[]::new))
        .join();
    workers.shutdown();
    try {
      if (!workers.awaitTermination(STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
        warn("some calls are not reported yet; the next start reports them");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    policies.close();
    server.close();
  }

  /**
   * Connects to the server, for one client or for all the stateless ones.
   *
   * @param unrelated takes the messages that belong to no request, and tells whether it could
   */
  synchronized Session open(boolean isShared, Predicate<Message> unrelated) throws IOException {
    if (isClosed) {
      throw new IOException("the gateway is stopping");
    }
    Session session = new Session(this, isShared, unrelated);
    session.server.open(server);
    sessions.add(session);
    return session;
  }

  boolean isClosed() {
    return isClosed;
  }

  void closed(Session session) {
    sessions.remove(session);
  }

  /** Works on a request on another thread, and sees that it is answered whatever happens. */
  void work(ClientRequest request, Runnable work) {
    try {
      workers.execute(
          () -> {
            try {
              work.run();
            } catch (RpcException e) {
              request.refuse(e);
            } catch (RuntimeException e) {
              warn("a request failed: " + e);
              request.refuse(
                  new RpcException(INTERNAL_ERROR, "the gateway failed, and its log says why"));
            }
          });
    } catch (RejectedExecutionException e) {
      throw new RpcException(
          INTERNAL_ERROR,
          "nothing was done, because the gateway is "
              + (isClosed ? "stopping" : "busy with " + MOST_THREADS + " calls"));
    }
  }

  void warn(String text) {
    settings.warnings().accept(text);
  }

  /** Gives a warning that would otherwise be repeated with each list and each call. */
  void warnOnce(String text) {
    if (warned.size() >= MOST_REMEMBERED_WARNINGS) {
      warned.clear();
    }
    if (warned.add(text)) {
      warn(text);
    }
  }

  private void watchPolicies(Duration delay) {
    DaemonThreads.later(
        "mcp-policies",
        delay,
        () -> {
          if (!isClosed) {
            var unused = policies.failure();
            watchPolicies(settings.policyInterval());
          }
        });
  }
}
