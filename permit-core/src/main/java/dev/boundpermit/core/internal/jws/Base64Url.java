package dev.boundpermit.core.internal.jws;

import dev.boundpermit.core.internal.text.FormatException;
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
    byte[] bytes;
    try {
      bytes = Base64.getUrlDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw new FormatException("not base64url", e);
    }
    // The JDK takes padding and stray bits. Both can only be in the last group, so spell that
    // again.
    int rest = bytes.length % 3;
    if (!text.endsWith(encode(Arrays.copyOfRange(bytes, bytes.length - rest, bytes.length)))) {
      throw new FormatException("not canonical base64url: it has padding or stray bits");
    }
    return bytes;
  }
}
