package dev.boundpermit.core.audit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.LogFiles;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The live file of a log, for one thread. It always ends with a whole, synced record. */
final class ChainFile implements Closeable {
  private final Path path;
  private final Signer key;
  private RandomAccessFile file;
  private @Nullable Object identity;
  private long length;
  private boolean hasUnsynced;
  private boolean isRolling;
  private volatile ChainHead head;

  /** An interrupt would close a channel, so this is no {@code FileChannel}. */
  ChainFile(Path path, Signer key, @Nullable PreviousKey previous) throws IOException {
    this.path = path;
    this.key = key;
    DurableFiles.createPrivate(path);
    file = new RandomAccessFile(path.toFile(), "rw");
    try {
      VerificationKey own = key.verificationKey();
      LogTail.End end =
          LogTail.recover(
              path, file, previous == null ? List.of(own) : List.of(own, previous.key()));
      head = end.head();
      length = file.length();
      identity = attributes().fileKey();
      DurableFiles.syncName(path);
      // A log with no records changes its key too, since its checkpoints may be the previous key's.
      if (previous != null && !own.equals(end.key())) {
        append(List.of(KeyChange.record(head, own, previous.key(), previous.signer())));
      }
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  ChainHead head() {
    return head;
  }

  long length() {
    return length;
  }

  /** Writes and syncs all of the records, or none. */
  void append(List<UnsealedRecord> records) throws IOException {
    makeReady();
    ChainHead next = head;
    List<UnsealedRecord.Sealed> chained = new ArrayList<>();
    for (UnsealedRecord record : records) {
      UnsealedRecord.Sealed linked = record.after(next);
      next = linked.head();
      chained.add(linked);
    }
    List<byte[]> signatures =
        CheckedSigner.signAll(key, chained.stream().map(UnsealedRecord.Sealed::digest).toList());
    String lines =
        IntStream.range(0, chained.size())
            .mapToObj(i -> chained.get(i).withSignature(signatures.get(i)).line() + '\n')
            .collect(Collectors.joining());
    hasUnsynced = true;
    try {
      file.seek(length);
      file.write(lines.getBytes(US_ASCII));
      file.getFD().sync();
      hasUnsynced = false;
    } finally {
      takeBackUnsynced();
    }
    length += lines.length();
    head = next;
  }

  /** Fails if an append would. It adds nothing to the file. */
  void checkWritable() throws IOException {
    makeReady();
    FreeSpace.require(path, length);
    CheckedSigner.test(key);
  }

  /** Gives the file its lasting name. The next append starts a new one. */
  void rollOver() throws IOException {
    makeReady();
    if (length > 0) {
      // Windows renames no file that is open.
      file.close();
      try {
        Files.move(path, LogFiles.rolledAt(path, head.count()));
        isRolling = true;
        length = 0;
      } finally {
        if (!isRolling) {
          file = new RandomAccessFile(path.toFile(), "rw");
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private void makeReady() throws IOException {
    if (isRolling) {
      file.close();
      DurableFiles.createLike(LogFiles.rolledAt(path, head.count()), path);
      file = new RandomAccessFile(path.toFile(), "rw");
      identity = attributes().fileKey();
      DurableFiles.syncName(path);
      isRolling = false;
    }
    takeBackUnsynced();
    // Records written to a file that was rotated away or deleted would be lost in silence.
    BasicFileAttributes found = Files.exists(path) ? attributes() : null;
    if (found == null || !Objects.equals(found.fileKey(), identity) || found.size() != length) {
      throw new IOException("another program has moved or changed the file");
    }
  }

  /** Nobody was told that these bytes were kept, and no checkpoint covers them. */
  private void takeBackUnsynced() throws IOException {
    if (hasUnsynced) {
      file.setLength(length);
      hasUnsynced = false;
    }
  }

  private BasicFileAttributes attributes() throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class);
  }
}
