package dev.boundpermit.core.audit;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.SigningException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The queue of an {@link AuditFile}, and the work of the one thread that empties it. While the
 * signer fails, events stay in the queue and are tried again.
 */
final class EventWriter {
  private static final int QUEUE_CHARACTERS = 8 * 1024 * 1024;

  /**
   * Batches are bounded, so that the first events of a long queue do not wait for all the
   * signatures.
   */
  private static final int MOST_IN_GROUP = 512;

  private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

  /**
   * One without records asks only whether the file can be written.
   *
   * @param isRetried false if the caller waits with no deadline, and must hear of a signer's
   *     failure
   */
  private record Entry(
      List<UnsealedRecord> records, int size, boolean isRetried, CompletableFuture<Void> kept) {}

  private final Path path;
  private final ChainFile file;
  private final CheckpointFile checkpoints;
  private final long rollOverAt;
  private final Duration checkpointEvery;
  private final BlockingDeque<Entry> queue = new LinkedBlockingDeque<>();
  private final Semaphore room = new Semaphore(QUEUE_CHARACTERS);
  private final Entry end = new Entry(List.of(), 0, true, new CompletableFuture<>());

  /** After a failure it grows again from 1, so that a signer which often fails still gets on. */
  private int groupSize = MOST_IN_GROUP;

  private boolean isSignerFailing;

  @GuardedBy("queue")
  private boolean closed;

  EventWriter(
      Path path,
      ChainFile file,
      CheckpointFile checkpoints,
      long rollOverAt,
      Duration checkpointEvery) {
    this.path = path;
    this.file = file;
    this.checkpoints = checkpoints;
    this.rollOverAt = rollOverAt;
    this.checkpointEvery = checkpointEvery;
  }

  CompletableFuture<Void> submit(List<AuditEvent> events, boolean isRetried) {
    List<UnsealedRecord> records = events.stream().map(event -> event.unsealed).toList();
    long size = 1 + records.stream().mapToLong(UnsealedRecord::size).sum();
    synchronized (queue) {
      if (closed || size > QUEUE_CHARACTERS || !room.tryAcquire((int) size)) {
        return CompletableFuture.failedFuture(
            failure(closed ? "it is closed" : "its queue is full", null));
      }
      Entry entry = new Entry(records, (int) size, isRetried, new CompletableFuture<>());
      queue.add(entry);
      return entry.kept();
    }
  }

  void close() throws IOException {
    synchronized (queue) {
      if (!closed) {
        closed = true;
        queue.add(end);
      }
    }
    try {
      end.kept().join();
    } catch (CompletionException e) {
      throw failure("it did not close: " + e.getCause(), e);
    }
  }

  /** Writes until the log is closed, and then closes the file and releases the lock. */
  void run(WriterLock lock) {
    try (lock;
        file) {
      long due = System.nanoTime() + checkpointEvery.toNanos();
      for (boolean isLast = false; !isLast; ) {
        boolean wasClosed = isClosed();
        List<Entry> group = nextGroup(due);
        try {
          write(group.stream().filter(entry -> !entry.equals(end)).toList());
          isLast = group.contains(end);
        } catch (SigningException e) {
          retryLater(group, e, wasClosed);
        }
        if (isLast || (!isSignerFailing && System.nanoTime() - due >= 0)) {
          checkpoints.tryAppend(file.head());
        }
        if (System.nanoTime() - due >= 0) {
          due = System.nanoTime() + checkpointEvery.toNanos();
        }
      }
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      synchronized (queue) {
        closed = true;
      }
      end.kept().completeExceptionally(e);
      queue.forEach(entry -> entry.kept().completeExceptionally(failure(e.toString(), e)));
    }
    end.kept().complete(null);
  }

  private boolean isClosed() {
    synchronized (queue) {
      return closed;
    }
  }

  private List<Entry> nextGroup(long due) throws InterruptedException {
    List<Entry> group = new ArrayList<>();
    Entry first = queue.poll(due - System.nanoTime(), TimeUnit.NANOSECONDS);
    if (first != null) {
      group.add(first);
      queue.drainTo(group, groupSize - 1);
    }
    return group;
  }

  private void write(List<Entry> group) {
    if (!group.isEmpty()) {
      IOException failure =
          append(group.stream().flatMap(entry -> entry.records().stream()).toList());
      isSignerFailing = false;
      groupSize = Math.min(MOST_IN_GROUP, 2 * groupSize);
      group.forEach(entry -> answer(entry, failure));
    }
  }

  /** A log that is being closed has had its last try, since the process must be able to stop. */
  private void retryLater(List<Entry> group, SigningException cause, boolean wasClosed)
      throws IOException, InterruptedException {
    for (int i = group.size() - 1; i >= 0; i--) {
      queue.addFirst(group.get(i));
    }
    for (Entry entry : queue) {
      if (!entry.isRetried() && queue.remove(entry)) {
        answer(entry, failure(cause.getMessage(), cause));
      }
    }
    long waiting = queue.stream().mapToLong(entry -> entry.records().size()).sum();
    if (waiting == 0) {
      return;
    } else if (wasClosed) {
      throw new IOException(cause.getMessage() + "; events not written: " + waiting, cause);
    } else if (!isSignerFailing) {
      AuditFile.LOG.log(
          System.Logger.Level.ERROR,
          failure(cause.getMessage() + "; events wait in its queue", null).getMessage());
    }
    isSignerFailing = true;
    groupSize = 1;
    Thread.sleep(RETRY_PAUSE.toMillis());
  }

  private void answer(Entry entry, @Nullable IOException failure) {
    room.release(entry.size());
    if (failure == null) {
      entry.kept().complete(null);
    } else {
      entry.kept().completeExceptionally(failure);
    }
  }

  private @Nullable IOException append(List<UnsealedRecord> records) {
    try {
      if (records.isEmpty()) {
        file.checkWritable();
        return null;
      }
      // A file is rolled over only when there is a record for the next one, so the live file always
      // has the last record.
      if (file.length() >= rollOverAt) {
        // First, because an archive of this part needs the checkpoint, and signing it may fail.
        checkpoints.appendIfWritable(file.head());
        file.rollOver();
      }
      file.append(records);
      return null;
    } catch (SigningException e) {
      throw e;
    } catch (IOException | RuntimeException | Error e) {
      return failure(e.getClass() == IOException.class ? e.getMessage() : e.toString(), e);
    }
  }

  private IOException failure(@Nullable String why, @Nullable Throwable cause) {
    return new IOException(
        Text.printable("cannot write the audit log " + path + ": " + why), cause);
  }
}
