package dev.boundpermit.core.internal.text;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/** Reads the files that people save: bounded in size, and named in every complaint. */
public final class SavedFiles {
  private SavedFiles() {}

  /** Hands a file's exact bytes to a parser. */
  public static <T> T parseBytes(Path file, int maxBytes, Function<byte[], T> parser)
      throws IOException {
    try {
      if (Files.isDirectory(file)) {
        throw new FormatException("this is a folder, not a file");
      }
      byte[] bytes;
      try (InputStream in = Files.newInputStream(file)) {
        bytes = in.readNBytes(maxBytes + 1);
      }
      if (bytes.length > maxBytes) {
        throw new FormatException("the file is larger than " + maxBytes + " bytes");
      }
      return parser.apply(bytes);
    } catch (FormatException e) {
      throw e.at(Text.printable(file.toString()));
    }
  }

  /** Hands a file's UTF-8 text to a parser, without its byte order mark. */
  public static <T> T parseText(Path file, int maxBytes, Function<String, T> parser)
      throws IOException {
    return parseBytes(file, maxBytes, bytes -> parser.apply(text(bytes)));
  }

  /** Decodes saved UTF-8 text, without its byte order mark. */
  public static String text(byte[] bytes) {
    return withoutBom(Text.utf8(bytes).toString());
  }

  /** Tells whether a file of settings with this name is YAML. Any other is JSON. */
  public static boolean isYaml(String name) {
    return name.matches("(?is).*\\.ya?ml");
  }

  public static String withoutBom(String text) {
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }
}
