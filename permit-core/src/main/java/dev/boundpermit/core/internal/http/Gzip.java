package dev.boundpermit.core.internal.http;

import dev.boundpermit.core.internal.text.FormatException;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Inflates exactly one gzip member, RFC 1952. {@code GZIPInputStream} joins further members and
 * ignores other bytes after the first, where another reader could find another body.
 */
public final class Gzip {
  private static final int MAGIC = 0x8B1F;
  private static final int DEFLATE = 8;
  private static final int HAS_HEADER_CRC = 2;
  private static final int HAS_EXTRA = 4;
  private static final int HAS_NAME = 8;
  private static final int HAS_COMMENT = 16;
  private static final int RESERVED = 0xE0;
  private static final int TIME_AND_SYSTEM_BYTES = 6;

  private Gzip() {}

  public static byte[] inflate(byte[] member, int maxBytes) {
    ByteBuffer in = ByteBuffer.wrap(member).order(ByteOrder.LITTLE_ENDIAN);
    Inflater inflater = new Inflater(true);
    try {
      skipHeader(in, member);
      inflater.setInput(in);
      ByteArrayOutputStream parts = new ByteArrayOutputStream();
      drain(
          inflater, maxBytes, part -> parts.write(part.array(), part.arrayOffset(), part.limit()));
      byte[] body = parts.toByteArray();
      if (in.getInt() != crc(body, body.length) || in.getInt() != body.length) {
        throw new FormatException("the gzip body's checksum or length is wrong");
      }
      if (in.hasRemaining()) {
        throw new FormatException("there are bytes after the first gzip member");
      }
      return body;
    } catch (BufferUnderflowException | DataFormatException e) {
      throw new FormatException("the gzip body is damaged or cut short", e);
    } finally {
      inflater.end();
    }
  }

  /**
   * Shows each part that {@link #inflate} would produce before it ends or fails, and keeps none.
   */
  public static void scan(byte[] member, int maxBytes, Consumer<ByteBuffer> parts) {
    ByteBuffer in = ByteBuffer.wrap(member).order(ByteOrder.LITTLE_ENDIAN);
    Inflater inflater = new Inflater(true);
    try {
      skipHeader(in, member);
      inflater.setInput(in);
      drain(inflater, maxBytes, parts);
    } catch (BufferUnderflowException | DataFormatException | FormatException e) {
      // Step 9 will say what is wrong.
    } finally {
      inflater.end();
    }
  }

  private static void skipHeader(ByteBuffer in, byte[] member) {
    if (in.getChar() != MAGIC || in.get() != DEFLATE) {
      throw new FormatException("the body is not gzip");
    }
    int flags = in.get();
    if ((flags & RESERVED) != 0) {
      throw new FormatException("the gzip header has unknown flags");
    }
    in.get(new byte[TIME_AND_SYSTEM_BYTES]);
    if ((flags & HAS_EXTRA) != 0) {
      in.get(new byte[in.getChar()]);
    }
    if ((flags & HAS_NAME) != 0) {
      skipText(in);
    }
    if ((flags & HAS_COMMENT) != 0) {
      skipText(in);
    }
    if ((flags & HAS_HEADER_CRC) != 0 && (char) crc(member, in.position()) != in.getChar()) {
      throw new FormatException("the gzip header's checksum is wrong");
    }
  }

  private static void skipText(ByteBuffer in) {
    byte last;
    do {
      last = in.get();
    } while (last != 0);
  }

  private static void drain(Inflater inflater, int maxBytes, Consumer<ByteBuffer> parts)
      throws DataFormatException {
    byte[] chunk = new byte[4096];
    while (!inflater.finished()) {
      int count = inflater.inflate(chunk);
      // The inflater has all the input, so no output means that the input has run out.
      if (count == 0 && !inflater.finished()) {
        throw new DataFormatException("the deflate stream does not end");
      }
      if (inflater.getBytesWritten() > maxBytes) {
        throw new FormatException("the body inflates to more than " + maxBytes + " bytes");
      }
      parts.accept(ByteBuffer.wrap(chunk, 0, count));
    }
  }

  private static int crc(byte[] bytes, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
