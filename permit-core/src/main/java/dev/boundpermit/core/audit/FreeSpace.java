package dev.boundpermit.core.audit;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.SPARSE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.boundpermit.core.internal.io.DurableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Finds out whether a log could grow, without touching it. The free space that a file system
 * reports takes no account of quotas, of a limit on file sizes, or of a disk that has failed.
 */
final class FreeSpace {
  /** Several ordinary events. */
  private static final int BYTES = 8 * 1024;

  private FreeSpace() {}

  /** Writes a temporary file beside the log, at the offset where the log's next record would go. */
  static void require(Path log, long length) throws IOException {
    Path scratch = DurableFiles.beside(log, ".probe");
    Files.deleteIfExists(scratch);
    try (FileChannel out = FileChannel.open(scratch, CREATE_NEW, WRITE, SPARSE, DELETE_ON_CLOSE)) {
      for (ByteBuffer bytes = ByteBuffer.allocate(BYTES); bytes.hasRemaining(); ) {
        out.write(bytes, length + bytes.position());
      }
      out.force(false);
    }
  }
}
