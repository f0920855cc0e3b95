package dev.boundpermit.decider.internal.webhook;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.WebhookTable;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Runs a thread for each endpoint, so that a slow one holds up no other. Another process may write
 * an event, so the threads poll the database. Thread-safe.
 */
public final class SenderThreads {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

  /** How long requests under way have to end by themselves, and again once they are cancelled. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(1);

  private final DeciderStore store;
  private final Map<String, Thread> threads = new HashMap<>();
  private final CountDownLatch stopped = new CountDownLatch(1);

  public SenderThreads(DeciderStore store) {
    this.store = store;
  }

  /** Returns once the database knows the endpoints, so that they get every later event. */
  public synchronized void start(List<EndpointSettings> endpoints, Consumer<String> warnings) {
    Set<String> names = new HashSet<>(threads.keySet());
    for (EndpointSettings endpoint : endpoints) {
      if (!names.add(endpoint.name())) {
        throw new IllegalArgumentException(endpoint + " is given twice");
      }
    }
    for (EndpointSettings endpoint : endpoints) {
      store.write(transaction -> new WebhookTable(transaction, endpoint.name()).register());
    }
    for (EndpointSettings endpoint : endpoints) {
      EventCollector collector = new EventCollector(store, endpoint, warnings);
      EventSender sender = new EventSender(store, endpoint, warnings);
      Thread thread =
          DaemonThreads.named("webhook-" + endpoint.name())
              .newThread(() -> run(endpoint, collector, sender, warnings));
      threads.put(endpoint.name(), thread);
      thread.start();
    }
  }

  /** Ends the threads. An event whose request is cancelled is sent again by the next node. */
  public synchronized void stop() {
    stopped.countDown();
    awaitThreads();
    threads.values().forEach(Thread::interrupt);
    awaitThreads();
  }

  private void run(
      EndpointSettings endpoint,
      EventCollector collector,
      EventSender sender,
      Consumer<String> warnings) {
    String warnedOf = "";
    boolean hasMore = true;
    try {
      while (!stopped.await(hasMore ? 0 : POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
        try {
          boolean hasMoreRows = collector.collect();
          hasMore = sender.sendNext() || hasMoreRows;
          warnedOf = "";
        } catch (RuntimeException e) {
          hasMore = false;
          String cause = Text.printable(Objects.toString(e.getMessage(), e.toString()));
          if (stopped.getCount() > 0 && !cause.equals(warnedOf)) {
            warnings.accept("the events of " + endpoint + " are held up: " + cause);
          }
          warnedOf = cause;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void awaitThreads() {
    long deadline = System.nanoTime() + STOP_TIMEOUT.toNanos();
    try {
      for (Thread thread : threads.values()) {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
