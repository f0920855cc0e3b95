package dev.boundpermit.signedrequests;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Encodings for the generator, which shares no format code with the verifier that it tests. */
public final class Encodings {
  private static final int LONGEST_MATCH = 258;

  private Encodings() {}

  public static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  public static byte[] sha256(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }

  public static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  public static String url64(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  public static String digest(byte[] bytes) {
    return "sha-256=:" + base64(sha256(bytes)) + ":";
  }

  public static byte[] join(byte[]... parts) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      joined.writeBytes(part);
    }
    return joined.toByteArray();
  }

  /**
   * A gzip member of ASCII text, and then spaces up to the length. It is spelled out because zlib's
   * output differs between versions, and the vectors must not.
   */
  public static byte[] gzip(String text, int length) {
    int matches = Math.max(0, length - text.length() - 1) / LONGEST_MATCH;
    byte[] stored = utf8(text + " ".repeat(length - text.length() - matches * LONGEST_MATCH));
    // A last block with the fixed codes: "repeat the previous byte 258 times", and its end.
    String bits = "110" + "1100010100000".repeat(matches) + "0000000";
    BitSet packed = new BitSet();
    IntStream.range(0, bits.length()).forEach(i -> packed.set(i, bits.charAt(i) == '1'));
    byte[] block = Arrays.copyOf(packed.toByteArray(), (bits.length() + 7) / 8);
    CRC32 crc = new CRC32();
    crc.update(utf8(text + " ".repeat(length - text.length())));
    return ByteBuffer.allocate(23 + stored.length + block.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(HexFormat.of().parseHex("1f8b08000000000000ff00"))
        .putShort((short) stored.length)
        .putShort((short) ~stored.length)
        .put(stored)
        .put(block)
        .putInt((int) crc.getValue())
        .putInt(length)
        .array();
  }

  public static byte[] gzip(String text) {
    return gzip(text, text.length());
  }
}
