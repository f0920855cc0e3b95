package dev.boundpermit.core.audit;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One pass over a chain. Workers check lines in batches, and the caller's thread joins them up. */
final class ChainVerification implements AutoCloseable {
  private static final int BATCH_BYTES = 64 * 1024;
  private static final int BATCH_LINES = 256;
  private static final int MOST_BYTES_UNDER_WAY = 8 * 1024 * 1024;

  /** It holds the line's bytes until a worker has read them. */
  private record Line(long number, Supplier<ChainLink> link) {}

  private record Checked(long number, ChainLink link) {}

  private record Batch(Path file, int bytes, CompletableFuture<List<Checked>> checked) {}

  private final int cores = Runtime.getRuntime().availableProcessors();
  private final ExecutorService workers =
      Executors.newFixedThreadPool(cores, DaemonThreads.named("audit"));
  private final Queue<Batch> underWay = new ArrayDeque<>();
  private final Queue<Checkpoint> marks =
      new PriorityQueue<>(Comparator.comparingLong(Checkpoint::count));
  private final KeySuccession keys;

  /** Those that none of the given keys signed. A key that the log changes to may have. */
  private final Set<Checkpoint> unproven;

  private final LongConsumer progress;
  private ChainHead head;
  private long bytesUnderWay;
  private long bytesDone;
  private long checkpointed;
  private AuditReport.@Nullable Break broken;

  ChainVerification(
      List<VerificationKey> given,
      ChainHead start,
      List<Checkpoint> checkpoints,
      LongConsumer progress) {
    this.keys = new KeySuccession(given);
    this.head = start;
    this.progress = progress;
    checkpoints.stream()
        .filter(checkpoint -> checkpoint.count() >= start.count())
        .forEach(marks::add);
    unproven =
        marks.parallelStream()
            .filter(checkpoint -> given.stream().noneMatch(checkpoint::isSignedBy))
            .collect(Collectors.toSet());
    meetCheckpoints();
  }

  void through(Path file, JsonLines lines) throws IOException {
    List<Line> batch = new ArrayList<>();
    int bytes = 0;
    try {
      for (byte[] line = lines.next(); line != null && broken == null; line = lines.next()) {
        batch.add(new Line(lines.number(), reading(line, lines.ended())));
        bytes += line.length;
        if (bytes >= BATCH_BYTES || batch.size() == BATCH_LINES) {
          submit(file, batch, bytes);
          batch = new ArrayList<>();
          bytes = 0;
        }
      }
    } catch (FormatException tooLong) {
      batch.add(
          new Line(
              lines.number(), () -> ChainLink.unreadable(Objects.toString(tooLong.getMessage()))));
    }
    submit(file, batch, bytes);
  }

  AuditReport report() {
    while (!underWay.isEmpty() && broken == null) {
      join();
    }
    if (broken == null && !marks.isEmpty()) {
      broken =
          new AuditReport.Break(
              head.count() + 1,
              "the log is cut short: it ends at seq "
                  + head.count()
                  + ", and a checkpoint has "
                  + marks.stream().mapToLong(Checkpoint::count).max().orElseThrow()
                  + (unproven.containsAll(marks)
                      ? ", though its signature is not this key's"
                      : ""));
    } else if (broken == null && keys.notReached().isPresent()) {
      broken =
          new AuditReport.Break(
              head.count() + 1,
              "the log does not change to the key "
                  + keys.notReached().get().thumbprint()
                  + ": it was cut or written anew, or the keys are not given with the oldest first");
    }
    return new AuditReport(head, checkpointed, keys.changesUpTo(head.count()), broken);
  }

  @Override
  public void close() {
    workers.shutdownNow();
  }

  private Supplier<ChainLink> reading(byte[] line, boolean ended) {
    if (!ended && ChainLink.isTorn(line)) {
      return () ->
          ChainLink.unreadable(
              "the last line is torn, as a crash or a write under way leaves it; the writer sets it aside when it starts");
    }
    try {
      VerificationKey key = keys.keyOf(line);
      return () -> ChainLink.read(line, key);
    } catch (FormatException e) {
      return () -> ChainLink.unreadable(Objects.toString(e.getMessage()));
    }
  }

  private void submit(Path file, List<Line> lines, int bytes) {
    bytesUnderWay += bytes;
    underWay.add(
        new Batch(
            file,
            bytes,
            CompletableFuture.supplyAsync(
                () ->
                    lines.stream()
                        .map(line -> new Checked(line.number(), line.link().get()))
                        .toList(),
                workers)));
    while (broken == null
        && (underWay.size() > 4 * cores || bytesUnderWay > MOST_BYTES_UNDER_WAY)) {
      join();
    }
  }

  private void join() {
    Batch batch = underWay.remove();
    for (Checked line : batch.checked().join()) {
      String fault = line.link().faultAfter(head);
      if (fault == null) {
        head = line.link().head();
        meetCheckpoints();
      } else {
        broken =
            new AuditReport.Break(
                head.count() + 1,
                fault + " (" + JsonLines.place(batch.file(), line.number()) + ')');
      }
      if (broken != null) {
        return;
      }
    }
    bytesUnderWay -= batch.bytes();
    bytesDone += batch.bytes();
    progress.accept(bytesDone);
  }

  private void meetCheckpoints() {
    long earlier = checkpointed;
    while (!marks.isEmpty() && marks.element().count() == head.count()) {
      Checkpoint mark = marks.remove();
      if (unproven.contains(mark)
          && keys.changesUpTo(head.count()).stream()
              .map(KeyChange::key)
              .noneMatch(mark::isSignedBy)) {
        checkpointed = earlier;
        broken =
            new AuditReport.Break(head.count(), "the checkpoint's signature is not this key's");
        return;
      } else if (!mark.head.equals(head)) {
        checkpointed = earlier;
        broken =
            new AuditReport.Break(
                head.count(),
                "a checkpoint has another head: the log was cut after seq "
                    + earlier
                    + " and written anew, or the checkpoint is another log's");
        return;
      }
      checkpointed = head.count();
    }
  }
}
