package dev.boundpermit.core.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Appends a checkpoint whenever the log has grown. A failure here does not stop the log. */
final class CheckpointFile {
  private static final String START = "{\"format\":\"boundpermit-checkpoint/";
  private static final int TAIL_BYTES = 8192;

  private final Path file;
  private final Signer key;
  private ChainHead last = ChainHead.EMPTY;

  CheckpointFile(Path file, Signer key) {
    this.file = file;
    this.key = key;
  }

  /**
   * Writes the first one of this run, unless the file is something else. A log that has lost its
   * end goes on, since the earlier checkpoints keep showing the cut.
   */
  void start(ChainHead head) throws IOException {
    lastWritten()
        .filter(known -> known.count() >= head.count() && !known.head.equals(head))
        .ifPresent(
            known ->
                say(
                    "the audit log ends at seq "
                        + head.count()
                        + ", which is not where its last checkpoint, of seq "
                        + known.count()
                        + ", left it: it was cut, moved or replaced, and will not verify against "
                        + file));
    append(head);
  }

  /** Drops a checkpoint that a crash tore, which says nothing and would spoil the file. */
  private Optional<Checkpoint> lastWritten() throws IOException {
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "rw")) {
      byte[] bytes = new byte[(int) Math.min(TAIL_BYTES, in.length())];
      in.seek(in.length() - bytes.length);
      in.readFully(bytes);
      String tail = new String(ByteOrderMark.strip(bytes), ISO_8859_1);
      String rest = tail.substring(tail.lastIndexOf('\n') + 1);
      int torn =
          (START.startsWith(rest) || rest.startsWith(START)) && !rest.contains("}")
              ? rest.length()
              : 0;
      String whole = tail.substring(0, tail.length() - torn).strip();
      Optional<Checkpoint> found =
          whole.isEmpty()
              ? Optional.empty()
              : Optional.of(Checkpoint.parse(whole.substring(whole.lastIndexOf('\n') + 1)));
      if (torn > 0) {
        in.setLength(in.length() - torn);
      }
      return found;
    } catch (FormatException e) {
      throw new IOException(file + " holds something else than checkpoints", e);
    }
  }

  private void append(ChainHead head) throws IOException {
    if (Files.exists(file) && head.equals(last)) {
      return;
    }
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      long length = out.length();
      String line =
          (DurableFiles.endsLine(out) ? "" : "\n") + Checkpoint.of(head, key).toJson() + '\n';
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

  void tryAppend(ChainHead head) {
    try {
      appendIfWritable(head);
    } catch (SigningException e) {
      say("no checkpoint could be signed for " + file + ": " + e.getMessage());
    }
  }

  /** The same, but a signer's failure is thrown, so that the caller can try again. */
  void appendIfWritable(ChainHead head) {
    try {
      append(head);
    } catch (IOException e) {
      say("no checkpoint could be written to " + file + ": " + e.getMessage());
    }
  }

  private static void say(String error) {
    AuditFile.LOG.log(System.Logger.Level.ERROR, Text.printable(error));
  }
}
