package dev.boundpermit.core.audit;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Where events go. Called from many threads. {@link AuditFile} is the one that signs them. */
@FunctionalInterface
public interface AuditSink {
  /** Keeps an event, and returns once it is as safe as this sink makes it. */
  void record(AuditEvent event) throws IOException;

  /**
   * Keeps events that belong together, in order. The answer completes once they are safe, and fails
   * if any may be lost. By default each is recorded on the calling thread: override this if that
   * can hang.
   */
  default CompletableFuture<Void> submit(List<AuditEvent> events) {
    try {
      for (AuditEvent event : events) {
        record(event);
      }
      return CompletableFuture.completedFuture(null);
    } catch (IOException | RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * Fails if an event could not be kept now, for a health check. It keeps no event. By default it
   * does nothing, and a failure shows only once an event has met it.
   */
  default void checkWritable() throws IOException {}

  /** Returns a sink that prints each event to standard output, as one line of JSON. */
  static AuditSink console() {
    return console(System.out);
  }

  /** Does what {@link #console()} does, on another stream. */
  static AuditSink console(PrintStream out) {
    requireNonNull(out, "out");
    return event -> {
      out.print(event.toJson() + '\n');
      if (out.checkError()) {
        throw new IOException("the console cannot be written");
      }
    };
  }
}
