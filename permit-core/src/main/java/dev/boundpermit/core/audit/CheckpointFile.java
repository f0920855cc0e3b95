package dev.boundpermit.core.audit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.chain.Head;
import dev.boundpermit.core.internal.io.Disk;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.SigningKey;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** Appends a checkpoint whenever the log has grown. A failure here does not stop the log. */
final class CheckpointFile {
  private final Path file;
  private final SigningKey key;
  private Head last = Head.EMPTY;

  CheckpointFile(Path file, SigningKey key) {
    this.file = file;
    this.key = key;
  }

  void append(Head head) throws IOException {
    if (Files.exists(file) && head.equals(last)) {
      return;
    }
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      long length = out.length();
      String line = (Disk.endsLine(out) ? "" : "\n") + Checkpoint.of(head, key).toJson() + '\n';
      try {
        out.write(line.getBytes(US_ASCII));
        out.getFD().sync();
      } catch (IOException e) {
        out.setLength(length);
        throw e;
      }
    }
    last = head;
  }

  void tryAppend(Head head) {
    try {
      append(head);
    } catch (IOException e) {
      AuditFile.LOG.log(
          System.Logger.Level.ERROR,
          Text.printable("no checkpoint could be written to " + file + ": " + e.getMessage()));
    }
  }
}
