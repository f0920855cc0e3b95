package dev.boundpermit.core.audit;

import dev.boundpermit.core.internal.io.DurableFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The right to write one log. The system takes it back when the process ends. */
final class WriterLock implements Closeable {
  /** Under POSIX, a second writer that merely closed the lock's file would unlock the first. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  private final Path file;
  private final FileChannel channel;

  private WriterLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  /** Takes a path with no link in it. */
  static WriterLock on(Path log) throws IOException {
    Path file = DurableFiles.beside(log, ".lock");
    if (HELD_HERE.add(file)) {
      FileChannel channel = null;
      boolean locked = false;
      try {
        // Whoever can read this file can lock it, and so keep the log from opening.
        channel =
            FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                DurableFiles.ownerOnly(file));
        locked = channel.tryLock() != null;
        if (locked) {
          return new WriterLock(file, channel);
        }
      } finally {
        if (!locked) {
          release(file, channel);
        }
      }
    }
    throw new FileSystemException(
        log.toString(), null, "another writer has this log open; give each its own file");
  }

  @Override
  public void close() throws IOException {
    release(file, channel);
  }

  private static void release(Path file, @Nullable FileChannel channel) throws IOException {
    try (channel) {
      // It must be closed before another thread may open it.
    } finally {
      HELD_HERE.remove(file);
    }
  }
}
