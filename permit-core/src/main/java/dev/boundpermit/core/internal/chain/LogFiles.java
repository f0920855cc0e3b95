package dev.boundpermit.core.internal.chain;

import dev.boundpermit.core.internal.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files of one log: those that were rolled over, each named for its last seq, and the live one.
 */
public final class LogFiles {
  private LogFiles() {}

  public static Path rolledAt(Path log, long lastSeq) {
    return DurableFiles.beside(log, String.format(Locale.ROOT, ".%015d", lastSeq));
  }

  /** Returns the files that were rolled over, the oldest first. */
  public static List<Path> rolled(Path log) throws IOException {
    if (log.getFileName() == null || (Files.exists(log) && !Files.isRegularFile(log))) {
      return List.of();
    }
    Path real = Files.isSymbolicLink(log) ? log.toRealPath() : log;
    Pattern name = Pattern.compile(Pattern.quote(real.getFileName() + ".") + "[0-9]{15}");
    try (Stream<Path> files = Files.list(DurableFiles.folderOf(real))) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name.asMatchPredicate())
          .sorted()
          .map(real::resolveSibling)
          .toList();
    }
  }

  /**
   * Returns those past this seq, in order. A crash in the midst of a rollover leaves no live one.
   */
  public static List<Path> after(Path log, long seq) throws IOException {
    List<Path> files = new ArrayList<>(rolled(log));
    files.removeIf(file -> Long.parseLong(file.toString().replaceFirst("(?s).*\\.", "")) <= seq);
    if (files.isEmpty() || Files.exists(log)) {
      files.add(log);
    }
    return files;
  }
}
