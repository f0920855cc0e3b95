package dev.boundpermit.decider;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.SignedHead;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.io.DurableFiles;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;

/** The chain of every decision, result, release, approval and ratification. */
public final class Ledger {
  final Books books;

  Ledger(Books books) {
    this.books = books;
  }

  /**
   * Writes the rows as JSON Lines, for its owner alone to read, and {@code FILE.sha256} beside
   * them. It replaces an earlier export, and no other file.
   *
   * @return how many rows there are
   */
  @CanIgnoreReturnValue
  public long export(Path file) throws IOException {
    Path checksum = DurableFiles.beside(file, ".sha256");
    if (Files.exists(file) && !Files.exists(checksum)) {
      throw new FileAlreadyExistsException(
          file.toString(), null, "it is there, and is no earlier export: it has no .sha256");
    } else if (!Files.isDirectory(DurableFiles.folderOf(file))) {
      throw new NoSuchFileException(DurableFiles.folderOf(file).toString());
    }
    Path draft = Files.createTempFile(DurableFiles.folderOf(file), ".export", null);
    try {
      MessageDigest digest = Digests.newSha256();
      long count = 0;
      try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE);
          OutputStream out =
              new BufferedOutputStream(
                  new DigestOutputStream(Channels.newOutputStream(channel), digest), 64 * 1024)) {
        for (Row row : rows()) {
          out.write(row.line().getBytes(UTF_8));
          out.write('\n');
          count++;
        }
        out.flush();
        channel.force(true);
      }
      // First, so that a crash leaves no export that looks whole for want of a checksum.
      Files.writeString(
          checksum, HexFormat.of().formatHex(digest.digest()) + "  " + file.getFileName() + '\n');
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      return count;
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /**
   * Signs the ledger's count and head, for you to keep elsewhere: only that shows a cut tail.
   *
   * @throws IllegalStateException if the decider has no key
   */
  public Checkpoint checkpoint() {
    if (books.key == null) {
      throw new IllegalStateException("key is not set");
    }
    return Checkpoint.parse(SignedHead.of(books.read(Book::head), books.key).toJson());
  }

  /**
   * Tells whether new rows must be signed. They must from the first one that is, and a decider with
   * no key can then decide nothing.
   */
  public boolean isSigned() {
    return books.read(book -> book.signed);
  }

  Iterable<Row> rows() {
    return new Pages(books).rows(null);
  }
}
