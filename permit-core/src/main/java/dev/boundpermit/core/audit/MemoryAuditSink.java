package dev.boundpermit.core.audit;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Keeps events in memory, for tests. When it is full it fails, as a disk would. Thread-safe. */
public final class MemoryAuditSink implements AuditSink {
  private final BlockingQueue<AuditEvent> events;

  private MemoryAuditSink(int capacity) {
    events = new LinkedBlockingQueue<>(capacity);
  }

  /** Returns a sink with room for 100,000 events. */
  public static MemoryAuditSink create() {
    return withCapacity(100_000);
  }

  /** Returns a sink with room for this many events. */
  public static MemoryAuditSink withCapacity(int events) {
    if (events < 1) {
      throw new IllegalArgumentException("the capacity must be at least 1");
    }
    return new MemoryAuditSink(events);
  }

  @Override
  public void record(AuditEvent event) throws IOException {
    if (!events.offer(event)) {
      throw new IOException("the memory sink is full");
    }
  }

  /** Returns the events so far, the oldest first. */
  public List<AuditEvent> events() {
    return List.copyOf(events);
  }

  /** Forgets the events so far. */
  public void clear() {
    events.clear();
  }
}
