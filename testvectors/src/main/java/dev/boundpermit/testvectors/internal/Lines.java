package dev.boundpermit.testvectors.internal;

import dev.boundpermit.core.internal.text.FormatException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** Reads the lines of the answer protocol, within a limit. */
public final class Lines {
  private Lines() {}

  /** Returns the next line with its line ending. It is empty only at the end of the input. */
  public static byte[] next(InputStream in, int maxBytes) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next >= 0; next = in.read()) {
      line.write(next);
      if (next == '\n') {
        break;
      } else if (line.size() > maxBytes) {
        throw new FormatException("a line has more than " + maxBytes + " bytes");
      }
    }
    return line.toByteArray();
  }
}
