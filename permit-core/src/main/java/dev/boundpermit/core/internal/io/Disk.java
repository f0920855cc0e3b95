package dev.boundpermit.core.internal.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** What it takes for a file to be private, or to outlast a power cut. */
public final class Disk {
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rw-------");

  private Disk() {}

  /** Returns the attributes of a new file with mode 0600, where files have modes. */
  public static FileAttribute<?>[] ownerOnly(Path file) {
    return isPosix(file)
        ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(OWNER_ONLY)}
        : new FileAttribute<?>[0];
  }

  public static void restrictToOwner(Path file) throws IOException {
    if (isPosix(file)) {
      Files.setPosixFilePermissions(file, OWNER_ONLY);
    }
  }

  /** Makes a file's name durable. Windows cannot open a folder. */
  public static void syncName(Path file) throws IOException {
    if (isPosix(file)) {
      try (FileChannel folder = FileChannel.open(folderOf(file))) {
        folder.force(true);
      }
    }
  }

  public static Path folderOf(Path file) {
    return requireNonNull(file.toAbsolutePath().getParent());
  }

  /** Returns the file beside this one whose name has this added. */
  public static Path beside(Path file, String suffix) {
    return file.resolveSibling(file.getFileName() + suffix);
  }

  /** Tells whether a file is empty, or ends with a line feed. */
  public static boolean endsLine(RandomAccessFile file) throws IOException {
    if (file.length() == 0) {
      return true;
    }
    file.seek(file.length() - 1);
    return file.read() == '\n';
  }

  private static boolean isPosix(Path file) {
    return file.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
