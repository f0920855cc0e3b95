package dev.boundpermit.core.internal.jws;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.Map;
import java.util.Objects;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** The entries of an IETF Token Status List. The first entry is in a byte's lowest bits. */
public final class StatusList {
  /** The {@code typ} of the token that carries one. */
  public static final String TYPE = "statuslist+jwt";

  public static final int CURRENT = 0;
  public static final int REVOKED = 1;
  public static final int MANDATE_REVOKED = 3;

  /** The most that a list inflates to: eight million entries of two bits. */
  public static final int MAX_BYTES = 2 * 1024 * 1024;

  /**
   * The {@code ttl} of our lists: for how many seconds a copy may be cached. A reader that finds
   * none may keep its copy for as long as it likes.
   */
  private static final int TIME_TO_LIVE = 10;

  private final int bits;
  private final byte[] packed;

  /** Wraps the array, with no copy. */
  public StatusList(int bits, byte[] packed) {
    this.bits = bits;
    this.packed = packed;
  }

  /** Reads the value of a {@code status_list} claim. */
  public static StatusList read(@Nullable Object claim) {
    if (!(claim instanceof Map<?, ?> members
        && members.get("bits") instanceof BigInteger bits
        && bits.bitCount() == 1
        && bits.signum() > 0
        && bits.bitLength() <= 4
        && members.get("lst") instanceof String encoded)) {
      throw new FormatException("status_list needs bits (1, 2, 4 or 8) and lst");
    }
    try (InputStream in =
        new InflaterInputStream(new ByteArrayInputStream(Base64Url.decode(encoded)))) {
      return new StatusList(
          bits.intValue(), SavedFiles.readAtMost(in, MAX_BYTES, "the inflated list"));
    } catch (IOException e) {
      throw new FormatException("lst is not a whole zlib stream", e);
    }
  }

  /** Returns the claims of the token that publishes this list at a URL. */
  public Map<String, Object> tokenClaims(String url, long issuedAt) {
    return Map.of(
        "sub",
        url,
        "iat",
        BigInteger.valueOf(issuedAt),
        "ttl",
        BigInteger.valueOf(TIME_TO_LIVE),
        "status_list",
        claim());
  }

  /** Returns the value of a {@code status_list} claim. */
  public Map<String, Object> claim() {
    try (InputStream in = new DeflaterInputStream(new ByteArrayInputStream(packed))) {
      return Map.of("bits", BigInteger.valueOf(bits), "lst", Base64Url.encode(in.readAllBytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int bytes() {
    return packed.length;
  }

  public int size() {
    return packed.length * (Byte.SIZE / bits);
  }

  public int get(int index) {
    int bit = Objects.checkIndex(index, size()) * bits;
    return (packed[bit / Byte.SIZE] >> (bit % Byte.SIZE)) & ((1 << bits) - 1);
  }

  /** Adds a status's bits to an entry, so that nothing revoked ever becomes current. */
  public void mark(int index, int status) {
    int bit = Objects.checkIndex(index, size()) * bits;
    packed[bit / Byte.SIZE] |= (byte) (status << (bit % Byte.SIZE));
  }
}
