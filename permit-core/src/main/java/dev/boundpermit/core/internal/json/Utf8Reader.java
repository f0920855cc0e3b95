package dev.boundpermit.core.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Decodes strict UTF-8 straight into the parser's buffer. The JDK's readers add one of 8 KB. */
final class Utf8Reader extends Reader {
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final ByteBuffer bytes;

  Utf8Reader(byte[] bytes) {
    this.bytes = ByteBuffer.wrap(bytes);
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws CharacterCodingException {
    if (!bytes.hasRemaining()) {
      return -1;
    }
    CharBuffer text = CharBuffer.wrap(buffer, offset, length);
    CoderResult result = decoder.decode(bytes, text, true);
    if (result.isError()) {
      result.throwException();
    }
    return text.position() - offset;
  }

  @Override
  public void close() {}
}
