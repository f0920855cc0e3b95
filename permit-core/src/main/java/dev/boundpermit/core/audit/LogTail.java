package dev.boundpermit.core.audit;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.core.internal.chain.LogFiles;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a log ends by reading its last lines alone, and repairs a torn last line so that
 * writing can continue.
 */
final class LogTail {
  private static final int BLOCK = 8192;

  /** A line that is not blank, and where it starts. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Line(long start, byte[] bytes, boolean ended) {}

  /** Where a log ends, and the key of its last record, which is null if it has none. */
  record End(ChainHead head, @Nullable VerificationKey key) {
    static final End EMPTY = new End(ChainHead.EMPTY, null);
  }

  private final Path path;
  private final RandomAccessFile file;
  private final List<VerificationKey> keys;

  private LogTail(Path path, RandomAccessFile file, List<VerificationKey> keys) {
    this.path = path;
    this.file = file;
    this.keys = keys;
  }

  /**
   * Changes nothing unless the last whole record holds under one of the keys. Only a torn line
   * after it is ever cut.
   */
  static End recover(Path log, RandomAccessFile file, List<VerificationKey> keys)
      throws IOException {
    LogTail tail = new LogTail(log, file, keys);
    Line last = tail.lineBefore(file.length());
    Line torn = last != null && !last.ended() && ChainLink.isTorn(last.bytes()) ? last : null;
    Line whole = torn == null ? last : tail.lineBefore(torn.start());
    End end = whole == null ? ofRolled(log, keys) : tail.endAt(whole);
    if (torn != null) {
      tail.setAside(torn.start(), end.head());
    }
    if (!DurableFiles.endsLine(file)) {
      file.write('\n');
    }
    file.getFD().sync();
    return end;
  }

  private static End ofRolled(Path log, List<VerificationKey> keys) throws IOException {
    List<Path> rolled = LogFiles.rolled(log);
    if (rolled.isEmpty()) {
      return End.EMPTY;
    }
    Path path = rolled.get(rolled.size() - 1);
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      LogTail tail = new LogTail(path, file, keys);
      Line last = tail.lineBefore(file.length());
      End end = last == null ? End.EMPTY : tail.endAt(last);
      ChainHead head = end.head();
      if (!LogFiles.rolledAt(log, head.count()).equals(path)) {
        throw tail.damaged("it ends at seq " + head.count() + ", not where its name says");
      }
      return end;
    }
  }

  private End endAt(Line line) throws IOException {
    String fault = null;
    for (VerificationKey key : keys) {
      ChainLink link = ChainLink.read(line.bytes(), key);
      if (link.fault() == null) {
        return new End(link.head(), key);
      }
      fault = link.fault();
    }
    String why = "its last record is not valid: " + fault;
    throw ChainLink.WRONG_KEY.equals(fault)
        ? damaged(
            why, "give the log's own key, or to go on under a new one, run permit audit rotate")
        : damaged(why);
  }

  private @Nullable Line lineBefore(long limit) throws IOException {
    long end = after(limit, b -> !JsonLines.isBlank((byte) b), limit);
    long start = after(end, b -> b == '\n', UnsealedRecord.MAX_LINE_BYTES);
    byte[] bytes = start == 0 ? ByteOrderMark.strip(read(start, end)) : read(start, end);
    return bytes.length == 0
        ? null
        : new Line(start, bytes, after(limit, b -> b == '\n', Long.MAX_VALUE) > end);
  }

  /** Returns the place after the last such byte before the limit, or 0. */
  private long after(long limit, IntPredicate wanted, long mostBack) throws IOException {
    for (long end = limit; end > 0; end -= BLOCK) {
      if (limit - end > mostBack) {
        throw damaged("its last line has more than " + mostBack + " bytes");
      }
      long start = Math.max(0, end - BLOCK);
      byte[] block = read(start, end);
      for (int i = block.length - 1; i >= 0; i--) {
        if (wanted.test(block[i])) {
          return start + i + 1;
        }
      }
    }
    return 0;
  }

  private byte[] read(long start, long end) throws IOException {
    byte[] bytes = new byte[Math.toIntExact(end - start)];
    file.seek(start);
    file.readFully(bytes);
    return bytes;
  }

  private void setAside(long start, ChainHead head) throws IOException {
    String name = ".torn-" + (head.count() + 1);
    Path aside = DurableFiles.beside(path, name);
    for (int again = 2; Files.exists(aside); again++) {
      aside = DurableFiles.beside(path, name + '-' + again);
    }
    try {
      DurableFiles.createLike(path, aside);
      Files.write(
          aside, read(start, file.length()), StandardOpenOption.WRITE, StandardOpenOption.SYNC);
    } catch (IOException e) {
      throw new IOException(aside + ": cannot keep the log's torn last line: " + e.getMessage(), e);
    }
    DurableFiles.syncName(aside);
    file.setLength(start);
    AuditFile.LOG.log(
        System.Logger.Level.WARNING,
        Text.printable("the last line of " + path + " was torn, and is now in " + aside));
  }

  private IOException damaged(String why) {
    return damaged(why, "keep it, and name a new file");
  }

  private IOException damaged(String why, String advice) {
    return new FileSystemException(
        path.toString(),
        null,
        "the log cannot be continued, since " + why + ". Nothing was changed; " + advice);
  }
}
