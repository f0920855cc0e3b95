package dev.boundpermit.core.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;

/** SHA-256, and the way that RFC 9530 and permits spell it. */
public final class Digests {
  public static final String ALGORITHM = "sha-256";

  /** Never updated. A copy of it is cheaper than a search of the providers. */
  private static final MessageDigest FRESH = find();

  private Digests() {}

  /** Hashes the parts one after another, with nothing between them. */
  public static byte[] sha256(byte[]... parts) {
    MessageDigest digest = newSha256();
    for (byte[] part : parts) {
      digest.update(part);
    }
    return digest.digest();
  }

  /** Returns {@code sha-256=:BASE64:} for the parts. */
  public static String of(byte[]... parts) {
    return ALGORITHM + "=:" + Base64.getEncoder().encodeToString(sha256(parts)) + ':';
  }

  /** Hashes strings into hex, each behind its length, so that no two tuples share an input. */
  public static String ofTuple(String... strings) {
    MessageDigest digest = newSha256();
    ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
    for (String string : strings) {
      byte[] bytes = string.getBytes(UTF_8);
      digest.update(length.clear().putInt(0, bytes.length));
      digest.update(bytes);
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  public static MessageDigest newSha256() {
    try {
      return (MessageDigest) FRESH.clone();
    } catch (CloneNotSupportedException e) {
      return find();
    }
  }

  private static MessageDigest find() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
