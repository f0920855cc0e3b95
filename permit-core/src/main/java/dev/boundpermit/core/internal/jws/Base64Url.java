package dev.boundpermit.core.internal.jws;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.text.FormatException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;

/** Unpadded base64url in its one canonical spelling. */
public final class Base64Url {
  private static final Base64.Encoder ENCODER = Base64.getUrlEncoder().withoutPadding();

  private Base64Url() {}

  public static String encode(byte[] bytes) {
    return ENCODER.encodeToString(bytes);
  }

  public static byte[] decode(String text) {
    byte[] encoded = text.getBytes(US_ASCII);
    return decode(encoded, 0, encoded.length);
  }

  @SuppressWarnings("ByteBufferBackingArray")
  static byte[] decode(byte[] encoded, int from, int to) {
    byte[] bytes;
    try {
      // The array has exactly the decoded length: the basic decoders skip nothing.
      bytes = Base64.getUrlDecoder().decode(ByteBuffer.wrap(encoded, from, to - from)).array();
    } catch (IllegalArgumentException e) {
      throw new FormatException("not base64url", e);
    }
    // The JDK takes padding and stray bits. Both can only be in the last group, so spell it again.
    int groups = bytes.length / 3;
    byte[] last = ENCODER.encode(Arrays.copyOfRange(bytes, 3 * groups, bytes.length));
    if (!Arrays.equals(last, 0, last.length, encoded, from + 4 * groups, to)) {
      throw new FormatException("not canonical base64url: it has padding or stray bits");
    }
    return bytes;
  }
}
