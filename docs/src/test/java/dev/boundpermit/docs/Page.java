package dev.boundpermit.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A page of the manual. CONTRIBUTING.md says what each kind of block means. */
record Page(String name, String text) {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  private static final Pattern BLOCK =
      Pattern.compile(
          "(?ms)^```(\\w+)(?: title=\"([^\"]+)\")?(?: from=\"([^\"]+)\")?\\n(.*?)^```$");

  record Block(String language, String title, String source, String text) {}

  static Page read(String name) throws IOException {
    return new Page(name, Files.readString(ROOT.resolve(name)));
  }

  static List<String> names() throws IOException {
    try (Stream<Path> files = Files.walk(ROOT, 3)) {
      return files
          .map(file -> ROOT.relativize(file).toString().replace('\\', '/'))
          .filter(name -> name.endsWith(".md") && !name.matches("(.*/)?(\\.|target/).*"))
          .sorted()
          .toList();
    }
  }

  List<Block> blocks() {
    return BLOCK
        .matcher(text)
        .results()
        .map(block -> new Block(block.group(1), block.group(2), block.group(3), block.group(4)))
        .toList();
  }

  List<String> links() {
    return matches("\\]\\((?!https?:)([^)]+)\\)").toList();
  }

  List<String> anchors() {
    return matches("(?m)^#+ (.*)").map(Page::anchorOf).toList();
  }

  private static String anchorOf(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
  }

  private Stream<String> matches(String pattern) {
    String prose = BLOCK.matcher(text).replaceAll("");
    return Pattern.compile(pattern).matcher(prose).results().map(match -> match.group(1));
  }
}
