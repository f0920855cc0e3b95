package dev.boundpermit.server.mcp;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.server.mcp.wire.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The sessions of the clients on HTTP. Each has its own connection to the server, which may be a
 * process, so they are limited in number and end when they are idle. Stateless clients share one.
 */
final class HttpSessions {
  private static final String SHARED = "";
  private static final int MOST_HELD = 100;

  /** A session, with the stream on which its client listens for what belongs to no request. */
  final class Entry {
    final String id;
    final Session session;

    private final Queue<Message> held = new ArrayDeque<>();
    private @Nullable HttpStream listening;
    private int users;
    private long lastUsed = System.nanoTime();

    private Entry(String id) throws IOException {
      this.id = id;
      session = gateway.open(id.equals(SHARED), this::send);
    }

    /** A new stream takes the place of the old, whose client may have gone unnoticed. */
    synchronized void listenOn(HttpStream stream) {
      stopListening();
      listening = stream;
      held.removeIf(stream::send);
      if (session.ended.isDone()) {
        stopListening();
      }
    }

    private synchronized void stopListening() {
      if (listening != null) {
        var unused = listening.finish(null);
      }
    }

    private synchronized boolean send(Message message) {
      return (listening != null && listening.send(message))
          || (!id.equals(SHARED) && held.size() < MOST_HELD && held.add(message));
    }

    private boolean isIdle() {
      return users == 0 && session.isIdle();
    }
  }

  private final Gateway gateway;
  private final int most;
  private final Duration idleTimeout;
  private final Map<String, Entry> entries = new ConcurrentHashMap<>();

  HttpSessions(Gateway gateway, int most, Duration idleTimeout) {
    this.gateway = gateway;
    this.most = most;
    this.idleTimeout = idleTimeout;
    endIdleOnesLater();
  }

  /** Each of these three gives a session that is in use until {@link #release}. */
  synchronized Entry create() throws IOException {
    return open(UUID.randomUUID().toString());
  }

  synchronized Entry shared() throws IOException {
    Entry entry = entries.get(SHARED);
    return entry == null ? open(SHARED) : use(entry);
  }

  synchronized Optional<Entry> find(String id) {
    return Optional.ofNullable(id.equals(SHARED) ? null : entries.get(id)).map(this::use);
  }

  synchronized void release(Entry entry) {
    entry.users--;
    entry.lastUsed = System.nanoTime();
  }

  private Entry use(Entry entry) {
    entry.users++;
    return entry;
  }

  private Entry open(String id) throws IOException {
    if (entries.size() >= most) {
      // Many clients never end their sessions.
      end(
          entries.values().stream()
              .filter(Entry::isIdle)
              .min(Comparator.comparingLong(entry -> entry.lastUsed))
              .orElseThrow(
                  () ->
                      new IOException("all " + most + " sessions are in use; see --max-sessions")));
    }
    Entry entry = new Entry(id);
    entries.put(id, entry);
    var unused =
        entry.session.ended.thenAccept(
            why -> {
              if (entries.remove(id, entry) && !gateway.isClosed()) {
                gateway.warn("a session is over, because " + why);
              }
              entry.stopListening();
            });
    return use(entry);
  }

  void end(Entry entry) {
    entries.remove(entry.id, entry);
    entry.session.ended("the session was ended");
  }

  private void endIdleOnesLater() {
    DaemonThreads.later(
        "mcp-idle",
        idleTimeout.dividedBy(10),
        () -> {
          if (!gateway.isClosed()) {
            endIdleOnes();
            endIdleOnesLater();
          }
        });
  }

  private synchronized void endIdleOnes() {
    entries.values().stream()
        .filter(
            entry -> entry.isIdle() && System.nanoTime() - entry.lastUsed > idleTimeout.toNanos())
        .toList()
        .forEach(this::end);
  }
}
