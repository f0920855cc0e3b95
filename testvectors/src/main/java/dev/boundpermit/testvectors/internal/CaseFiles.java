package dev.boundpermit.testvectors.internal;

import static dev.boundpermit.core.internal.text.Text.printable;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds cases: one in a {@code .json} file, or one on each line of a {@code .jsonl} file. */
public final class CaseFiles {
  /** The most that is read of a file, or of a line on standard input. */
  public static final int MAX_BYTES = 64 * 1024 * 1024;

  private static final String BUNDLED = "/dev/boundpermit/testvectors/cases";

  private CaseFiles() {}

  /** Returns the cases that ship in this artifact. */
  public static List<Case> bundled() throws IOException {
    URI folder =
        URI.create(requireNonNull(CaseFiles.class.getResource(BUNDLED), BUNDLED).toString());
    if (!folder.getScheme().equals("jar")) {
      return in(Path.of(folder));
    }
    try (FileSystem jar = FileSystems.newFileSystem(folder, Map.of())) {
      return in(jar.getPath(BUNDLED));
    }
  }

  /** Returns the cases of a file, or of all files under a folder. Finding none is an error. */
  public static List<Case> in(Path path) throws IOException {
    List<Case> cases = new ArrayList<>();
    for (Path file : Files.isDirectory(path) ? filesUnder(path) : List.of(path)) {
      cases.addAll(
          SavedFiles.parseText(
              file,
              MAX_BYTES,
              text -> hasEnding(file, ".jsonl") ? lines(text) : List.of(Case.parse(text))));
    }
    if (cases.isEmpty()) {
      throw new FormatException("there are no cases in it").at(printable(path.toString()));
    }
    return cases;
  }

  private static List<Path> filesUnder(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      return files
          .filter(file -> hasEnding(file, ".json") || hasEnding(file, ".jsonl"))
          .filter(Files::isRegularFile)
          .sorted()
          .toList();
    }
  }

  private static boolean hasEnding(Path file, String ending) {
    return Text.lowerAscii(file.toString()).endsWith(ending);
  }

  private static List<Case> lines(String text) {
    List<String> lines = text.lines().toList();
    List<Case> cases = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      try {
        if (!lines.get(i).isBlank()) {
          cases.add(Case.parse(lines.get(i)));
        }
      } catch (FormatException e) {
        throw e.at("the case on line " + (i + 1));
      }
    }
    return cases;
  }
}
