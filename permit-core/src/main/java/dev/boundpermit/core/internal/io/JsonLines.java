package dev.boundpermit.core.internal.io;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Streams the lines of a saved file, without its byte order mark and its blank lines. */
public final class JsonLines implements Closeable {
  private final InputStream in;
  private final int maxBytes;
  private final byte[] buffer = new byte[64 * 1024];
  private int start;
  private int end;
  private long number;
  private long bytesRead;
  private boolean ended;

  public JsonLines(InputStream in, int maxBytes) {
    this.in = in;
    this.maxBytes = maxBytes;
  }

  public static JsonLines open(Path file, int maxBytes) throws IOException {
    if (Files.isDirectory(file)) {
      throw new FileSystemException(file.toString(), null, "this is a folder, not a file");
    }
    return new JsonLines(Files.newInputStream(file), maxBytes);
  }

  /**
   * Hands each line's object to a reader, whose error message gets the file's name and the line.
   */
  public static void forEach(
      Path file, int maxBytes, Consumer<Map<String, @Nullable Object>> reader) throws IOException {
    try (JsonLines lines = open(file, maxBytes)) {
      try {
        for (byte[] line = lines.next(); line != null; line = lines.next()) {
          reader.accept(object(line));
        }
      } catch (FormatException e) {
        throw e.at(place(file, lines.number()));
      }
    }
  }

  /** Reads one line. Its place is the caller's to give. */
  public static Map<String, @Nullable Object> object(byte[] line) {
    try {
      return StrictJson.object(line, JsonLimits.HIGHEST);
    } catch (FormatException e) {
      throw new FormatException(Objects.toString(e.getMessage()).replaceFirst("^line 1, ", ""), e);
    }
  }

  public static String place(Path file, long line) {
    return Text.printable(file.toString()) + ", line " + line;
  }

  public static boolean isBlank(byte b) {
    return b == ' ' || b == '\t' || b == '\r' || b == '\n';
  }

  /**
   * Returns the next line, or null at the end. One that is too long is a {@link FormatException}.
   */
  public byte @Nullable [] next() throws IOException {
    while (start < end || fill()) {
      number++;
      byte[] line = number == 1 ? ByteOrderMark.strip(line()) : line();
      for (byte b : line) {
        if (!isBlank(b)) {
          return line;
        }
      }
    }
    return null;
  }

  /** Returns the number of the line last read, from 1. */
  public long number() {
    return number;
  }

  /** Tells whether a line feed ended the line last read. */
  public boolean ended() {
    return ended;
  }

  public long bytesRead() {
    return bytesRead;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private byte[] line() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream(0);
    do {
      int stop = start;
      while (stop < end && buffer[stop] != '\n') {
        stop++;
      }
      line.write(buffer, start, stop - start);
      if (line.size() > maxBytes) {
        throw new FormatException("the line has more than " + maxBytes + " bytes");
      }
      ended = stop < end;
      start = ended ? stop + 1 : end;
    } while (!ended && fill());
    return line.toByteArray();
  }

  private boolean fill() throws IOException {
    start = 0;
    end = Math.max(0, in.read(buffer));
    bytesRead += end;
    return end > 0;
  }
}
