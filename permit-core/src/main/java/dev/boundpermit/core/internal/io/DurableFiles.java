package dev.boundpermit.core.internal.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Set;

/** What it takes for a file to be private, or to outlast a power cut. */
public final class DurableFiles {
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rw-------");

  private DurableFiles() {}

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

  /**
   * Makes a file private if everyone has access to it. A group that may write keeps its access,
   * since its members share the file on purpose.
   */
  public static void closeToOthers(Path file) throws IOException {
    if (isPosix(file) && Files.exists(file)) {
      Set<PosixFilePermission> mode = new HashSet<>(Files.getPosixFilePermissions(file));
      if (mode.removeAll(PosixFilePermissions.fromString("------rwx"))) {
        if (!mode.contains(PosixFilePermission.GROUP_WRITE)) {
          mode.removeAll(PosixFilePermissions.fromString("---rwx---"));
        }
        Files.setPosixFilePermissions(file, mode);
      }
    }
  }

  /** Creates a file with mode 0600, unless it is there. */
  public static void createPrivate(Path file) throws IOException {
    try {
      Files.createFile(file, ownerOnly(file));
    } catch (FileAlreadyExistsException there) {
      // It keeps the mode that its owner gave it.
    }
  }

  /**
   * Creates a file with the mode of another, and its owner and group if that is allowed, unless it
   * is there.
   */
  public static void createLike(Path model, Path file) throws IOException {
    if (!Files.exists(file)) {
      createPrivate(file);
      if (isPosix(file) && Files.exists(model)) {
        PosixFileAttributes like = Files.readAttributes(model, PosixFileAttributes.class);
        Files.setPosixFilePermissions(file, like.permissions());
        try {
          Files.getFileAttributeView(file, PosixFileAttributeView.class).setGroup(like.group());
          Files.setOwner(file, like.owner());
        } catch (FileSystemException notAllowed) {
          // Only root may give a file away.
        }
      }
    }
  }

  /** Tells whether a path names a standard stream or another descriptor, as /dev/stdout does. */
  public static boolean namesStream(Path file) {
    return file.toAbsolutePath()
        .normalize()
        .toString()
        .matches("/dev/std(in|out|err)|/(dev|proc/[^/]+)/fd/[0-9]+");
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
