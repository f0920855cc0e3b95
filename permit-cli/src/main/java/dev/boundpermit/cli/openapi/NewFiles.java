package dev.boundpermit.cli.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.io.DurableFiles;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a set of new files into one folder: all of them, or none. */
public final class NewFiles {
  private record Content(String text, boolean isSecret) {}

  private final Path folder;
  private final Map<String, Content> contents = new LinkedHashMap<>();

  /** Starts an empty set. The folder need not exist. */
  public NewFiles(Path folder) {
    this.folder = folder;
  }

  /** Adds a file. */
  public void add(String name, String text) {
    contents.put(name, new Content(text, false));
  }

  /** Adds a file that only its owner can read. */
  public void addSecret(String name, String text) {
    contents.put(name, new Content(text, true));
  }

  /** Returns the names of the files. */
  public List<String> names() {
    return List.copyOf(contents.keySet());
  }

  /** Writes them. If one exists or a write fails, it removes what it made. */
  public void write() throws IOException {
    Deque<Path> made = new ArrayDeque<>();
    try {
      createFolder(folder.toAbsolutePath(), made);
      // Every name is taken first, so that the moves below replace only these empty files.
      for (String name : contents.keySet()) {
        made.push(Files.createFile(folder.resolve(name)));
      }
      for (Map.Entry<String, Content> file : contents.entrySet()) {
        fill(folder.resolve(file.getKey()), file.getValue(), made);
      }
      DurableFiles.syncName(made.element());
    } catch (IOException e) {
      for (Path path : made) {
        try {
          Files.deleteIfExists(path);
        } catch (IOException left) {
          e.addSuppressed(left);
        }
      }
      throw e instanceof FileAlreadyExistsException there
          ? new IOException(
              there.getFile() + ": the file exists, and is never overwritten; nothing was written",
              e)
          : e;
    }
  }

  private static void createFolder(@Nullable Path path, Deque<Path> made) throws IOException {
    if (path != null && !Files.isDirectory(path)) {
      createFolder(path.getParent(), made);
      if (!Files.isDirectory(path)) {
        made.push(Files.createDirectory(path));
      }
    }
  }

  /** A trust file that a crash cut short could load with limits missing, so it moves in whole. */
  private static void fill(Path file, Content content, Deque<Path> made) throws IOException {
    Path draft = DurableFiles.beside(file, ".new");
    try (FileChannel channel =
        FileChannel.open(
            draft,
            Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
            content.isSecret ? DurableFiles.ownerOnly(draft) : new FileAttribute<?>[0])) {
      made.push(draft);
      Channels.newOutputStream(channel).write(content.text.getBytes(UTF_8));
      channel.force(true);
    }
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
