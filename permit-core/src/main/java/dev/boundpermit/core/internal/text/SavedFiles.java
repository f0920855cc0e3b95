package dev.boundpermit.core.internal.text;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/** Reads the files that people save: bounded in size, and named in every error message. */
public final class SavedFiles {
  private SavedFiles() {}

  /** Hands a file's exact bytes to a parser. */
  public static <T> T parseBytes(Path file, int maxBytes, Function<byte[], T> parser)
      throws IOException {
    try {
      if (Files.isDirectory(file)) {
        throw new FormatException("this is a folder, not a file");
      }
      try (InputStream in = Files.newInputStream(file)) {
        return parser.apply(readAtMost(in, maxBytes, "the file"));
      }
    } catch (FormatException e) {
      throw e.at(Text.printable(file.toString()));
    }
  }

  /**
   * Reads a stream to its end, or throws {@link FormatException} once it has passed the limit.
   *
   * @param subject what is being read, for the message
   */
  public static byte[] readAtMost(InputStream in, int maxBytes, String subject) throws IOException {
    byte[] bytes = in.readNBytes(maxBytes + 1);
    if (bytes.length > maxBytes) {
      throw new FormatException(subject + " is larger than " + maxBytes + " bytes");
    }
    return bytes;
  }

  /** Hands a file's UTF-8 text to a parser, without its byte order mark. */
  public static <T> T parseText(Path file, int maxBytes, Function<String, T> parser)
      throws IOException {
    return parseBytes(file, maxBytes, bytes -> parser.apply(text(bytes)));
  }

  /** Decodes saved UTF-8 text, without its byte order mark. */
  public static String text(byte[] bytes) {
    return ByteOrderMark.strip(Text.utf8(bytes).toString());
  }

  /** Tells whether a file of settings with this name is YAML. Any other is JSON. */
  public static boolean isYaml(String name) {
    return name.matches("(?is).*\\.ya?ml");
  }
}
