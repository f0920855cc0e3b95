package dev.boundpermit.core.audit;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.LogFiles;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks signed logs, offline, on every core and in little memory. Immutable. */
public final class AuditVerifier {
  private final List<VerificationKey> keys;
  private final List<Checkpoint> checkpoints;
  private final @Nullable Checkpoint start;
  private final DoubleConsumer progress;

  private AuditVerifier(
      List<VerificationKey> keys,
      List<Checkpoint> checkpoints,
      @Nullable Checkpoint start,
      DoubleConsumer progress) {
    this.keys = keys;
    this.checkpoints = checkpoints;
    this.start = start;
    this.progress = progress;
  }

  /**
   * Returns a verifier for logs that start under this key. Get the key from elsewhere than the log.
   * The verifier follows each {@link KeyChange} that the previous key endorsed.
   */
  public static AuditVerifier of(VerificationKey key) {
    return new AuditVerifier(List.of(requireNonNull(key, "key")), List.of(), null, share -> {});
  }

  /**
   * Returns one that demands that the log changes to this key, after those given so far. It accepts
   * that change even if the previous key was lost. Whoever has stolen only an earlier key can then
   * no longer write the log anew.
   */
  public AuditVerifier continuedUnder(VerificationKey key) {
    return new AuditVerifier(
        Stream.concat(keys.stream(), Stream.of(requireNonNull(key, "key"))).toList(),
        checkpoints,
        start,
        progress);
  }

  /** Returns one that also demands that the log meets each of these. */
  public AuditVerifier against(List<Checkpoint> checkpoints) {
    return new AuditVerifier(keys, List.copyOf(checkpoints), start, progress);
  }

  /**
   * Returns one for a log whose older files are archived: its first record must follow this
   * checkpoint, which the first key must have signed. Earlier checkpoints are passed over.
   */
  public AuditVerifier after(Checkpoint start) {
    return new AuditVerifier(keys, checkpoints, requireNonNull(start, "start"), progress);
  }

  /** Returns one that tells the calling thread what share it has read, from 0 to 1. */
  public AuditVerifier withProgress(DoubleConsumer progress) {
    return new AuditVerifier(keys, checkpoints, start, requireNonNull(progress, "progress"));
  }

  /** Checks a log, with the files beside it into which it was rolled over. It may be live. */
  public AuditReport verify(Path log) throws IOException {
    while (true) {
      List<Path> files = LogFiles.after(log, start == null ? 0 : start.count());
      Path live = files.get(files.size() - 1);
      try (JsonLines last = JsonLines.open(live, UnsealedRecord.MAX_LINE_BYTES)) {
        // Once it is open, a rollover no longer matters.
        if (files.equals(LogFiles.after(log, start == null ? 0 : start.count()))) {
          return verify(files, last);
        }
      }
    }
  }

  /** Checks exactly these files as one chain, in this order. */
  public AuditReport verify(List<Path> files) throws IOException {
    if (files.isEmpty()) {
      throw new IllegalArgumentException("there is no file to check");
    }
    try (JsonLines last =
        JsonLines.open(files.get(files.size() - 1), UnsealedRecord.MAX_LINE_BYTES)) {
      return verify(files, last);
    }
  }

  private AuditReport verify(List<Path> files, JsonLines last) throws IOException {
    ChainHead first = start == null ? ChainHead.EMPTY : start.head;
    if (start != null && !start.isSignedBy(keys.get(0))) {
      return new AuditReport(
          ChainHead.EMPTY,
          0,
          List.of(),
          new AuditReport.Break(
              start.count(),
              "the checkpoint's signature is not this key's, so the log was not read"));
    }
    long total = 1;
    for (Path file : files) {
      total += Files.size(file);
    }
    double whole = (double) total;
    try (ChainVerification walk =
        new ChainVerification(
            keys, first, checkpoints, read -> progress.accept(Math.min(1, read / whole)))) {
      for (Path file : files.subList(0, files.size() - 1)) {
        try (JsonLines lines = JsonLines.open(file, UnsealedRecord.MAX_LINE_BYTES)) {
          walk.through(file, lines);
        }
      }
      walk.through(files.get(files.size() - 1), last);
      return walk.report();
    }
  }
}
