package dev.boundpermit.decider.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.util.Iterator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the lines of an export to a file, with a checksum file beside it. */
public final class LedgerExport {
  private LedgerExport() {}

  /** Returns how many rows were written, which does not count the header. */
  public static long write(@Nullable String header, Stream<String> rows, Path file)
      throws IOException {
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
        if (header != null) {
          out.write((header + '\n').getBytes(UTF_8));
        }
        for (Iterator<String> each = rows.iterator(); each.hasNext(); ) {
          out.write(each.next().getBytes(UTF_8));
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
}
