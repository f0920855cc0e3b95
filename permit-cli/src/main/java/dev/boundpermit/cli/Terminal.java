package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.printable;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.function.Function;

/** The standard streams. Text goes out as UTF-8, with nothing in it that commands a terminal. */
record Terminal(InputStream in, PrintStream out, PrintStream err) {
  void line(String text) {
    out.writeBytes((printable(text) + '\n').getBytes(UTF_8));
    out.flush();
  }

  void json(Object value) {
    line(JsonWriter.compact(value));
  }

  void warn(String text) {
    err.writeBytes(("permit: " + printable(text) + '\n').getBytes(UTF_8));
    err.flush();
  }

  /** Hands a file's exact bytes to a parser. The name {@code -} is standard input. */
  <T> T read(Path file, int maxBytes, Function<byte[], T> parser) throws IOException {
    if (!file.toString().equals("-")) {
      return SavedFiles.parseBytes(file, maxBytes, parser);
    }
    byte[] bytes = in.readNBytes(maxBytes + 1);
    try {
      if (bytes.length > maxBytes) {
        throw new FormatException("there are more than " + maxBytes + " bytes");
      }
      return parser.apply(bytes);
    } catch (FormatException e) {
      throw e.at("standard input");
    }
  }
}
