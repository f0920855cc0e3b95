package dev.boundpermit.server.mcp.wire;

import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the lines of a stream, and goes on after one that is too long. */
public final class LineReader {
  /** Is told of each line that is not blank. */
  public interface Receiver {
    void received(Message message);

    void unreadable(RpcException why, Outline outline);
  }

  private final InputStream in;
  private final int maxBytes;
  private final byte[] buffer = new byte[16 * 1024];
  private int start;
  private int end;
  private @Nullable Outline overlong;

  public LineReader(InputStream in, int maxBytes) {
    this.in = in;
    this.maxBytes = maxBytes;
  }

  public static RpcException tooLarge(int maxBytes) {
    return new RpcException(
        RpcException.INVALID_REQUEST, "the message has more than " + maxBytes + " bytes");
  }

  /** Hands the bytes of one message to a receiver, as a message or as unreadable. */
  public static void parse(byte[] bytes, Receiver receiver) {
    Message message;
    try {
      message = Message.parse(bytes);
    } catch (RpcException e) {
      receiver.unreadable(e, Outline.of(bytes));
      return;
    }
    receiver.received(message);
  }

  /** Reads one message from each line, until the stream ends. */
  public void readMessages(Receiver receiver) throws IOException {
    for (byte[] line = next(); line != null; line = next()) {
      if (overlong != null) {
        receiver.unreadable(tooLarge(maxBytes), overlong);
      } else if (!isBlank(line)) {
        parse(line, receiver);
      }
    }
  }

  /** Tells whether the last line was too long, and was returned as an empty one. */
  boolean wasTooLong() {
    return overlong != null;
  }

  /** Returns the next line without its end or a byte order mark, or null after the last. */
  byte @Nullable [] next() throws IOException {
    overlong = null;
    if (start == end && !fill()) {
      return null;
    }
    ByteArrayOutputStream line = new ByteArrayOutputStream(0);
    boolean ended;
    do {
      int stop = start;
      while (stop < end && buffer[stop] != '\n') {
        stop++;
      }
      if (overlong == null && stop - start > maxBytes - line.size()) {
        overlong = Outline.of(line.toByteArray());
        line = new ByteArrayOutputStream(0);
      }
      if (overlong == null) {
        line.write(buffer, start, stop - start);
      } else {
        overlong.add(buffer, start, stop);
      }
      ended = stop < end;
      start = ended ? stop + 1 : end;
    } while (!ended && fill());
    byte[] bytes = ByteOrderMark.strip(line.toByteArray());
    boolean hasReturn = bytes.length > 0 && bytes[bytes.length - 1] == '\r';
    return hasReturn ? Arrays.copyOf(bytes, bytes.length - 1) : bytes;
  }

  private boolean fill() throws IOException {
    start = 0;
    end = Math.max(0, in.read(buffer));
    return end > 0;
  }

  private static boolean isBlank(byte[] line) {
    return IntStream.range(0, line.length).allMatch(i -> JsonLines.isBlank(line[i]));
  }
}
