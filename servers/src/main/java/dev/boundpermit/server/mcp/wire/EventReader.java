package dev.boundpermit.server.mcp.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/** Reads messages from server-sent events, and remembers where to resume a stream that ends. */
public final class EventReader {
  private static final int LONGEST_PREFIX = "data: \r".length();

  private final int maxBytes;
  private String lastEventId = "";
  private Duration retry = Duration.ofSeconds(1);

  public EventReader(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Returns the id of the last whole event, which is empty if the server gives none. */
  public String lastEventId() {
    return lastEventId;
  }

  /** Returns how long to wait before the stream is opened again. */
  public Duration retry() {
    return retry;
  }

  /** Reads one stream to its end. */
  public void read(InputStream in, LineReader.Receiver receiver) throws IOException {
    LineReader lines = new LineReader(in, maxBytes + LONGEST_PREFIX);
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    String id = lastEventId;
    boolean tooLarge = false;
    for (byte[] line = lines.next(); line != null; line = lines.next()) {
      if (lines.wasTooLong()) {
        tooLarge = true;
      } else if (line.length > 0) {
        // This encoding keeps each byte as it is.
        String[] field = new String(line, ISO_8859_1).split(": ?", 2);
        String value = field.length == 2 ? field[1] : "";
        if (field[0].equals("data") && !value.isEmpty()) {
          tooLarge |= value.length() > maxBytes - data.size();
          data.writeBytes(tooLarge ? new byte[0] : (value + '\n').getBytes(ISO_8859_1));
        } else if (field[0].equals("id") && value.matches("[ -~]{0,1000}")) {
          id = value;
        } else if (field[0].equals("retry") && value.matches("[0-9]{1,9}")) {
          retry = Duration.ofMillis(Math.max(50, Math.min(Long.parseLong(value), 30_000)));
        }
      } else {
        lastEventId = id;
        if (tooLarge) {
          receiver.unreadable(LineReader.tooLarge(maxBytes), new Outline());
        } else if (data.size() > 0) {
          LineReader.parse(data.toByteArray(), receiver);
        }
        data = new ByteArrayOutputStream();
        tooLarge = false;
      }
    }
  }
}
