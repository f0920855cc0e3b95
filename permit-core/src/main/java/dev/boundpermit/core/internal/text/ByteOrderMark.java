package dev.boundpermit.core.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** The invisible character that some editors put at the start of a UTF-8 file. */
public final class ByteOrderMark {
  private static final String MARK = "\uFEFF";
  private static final byte[] BYTES = MARK.getBytes(UTF_8);

  private ByteOrderMark() {}

  public static boolean starts(byte[] bytes) {
    return bytes.length >= BYTES.length
        && Arrays.equals(bytes, 0, BYTES.length, BYTES, 0, BYTES.length);
  }

  public static byte[] strip(byte[] bytes) {
    return starts(bytes) ? Arrays.copyOfRange(bytes, BYTES.length, bytes.length) : bytes;
  }

  public static String strip(String text) {
    return text.startsWith(MARK) ? text.substring(1) : text;
  }
}
