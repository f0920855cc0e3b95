package dev.boundpermit.testvectors;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.zip.Adler32;

/** One valid status list, of which a test changes one thing. It signs whatever it is given. */
final class ListDraft {
  static final String URL = Setup.ISSUER + "/status/1";

  final Map<String, Object> header =
      Json.object("alg", "EdDSA", "typ", "statuslist+jwt", "kid", "k1");
  final Map<String, Object> claims = Json.object("sub", URL, "iat", Setup.NOW);
  Party signer = Party.ISSUER;

  /** Entry 3, which is the permit's, is current. Its neighbours are not. */
  ListDraft() {
    entries(2, 0b00_01_01_01, 0b01_01_01_01);
  }

  @CanIgnoreReturnValue
  ListDraft claim(String path, Object value) {
    Json.set(claims, path, value);
    return this;
  }

  @CanIgnoreReturnValue
  ListDraft header(String name, Object value) {
    Json.set(header, name, value);
    return this;
  }

  @CanIgnoreReturnValue
  ListDraft by(Party party) {
    signer = party;
    return this;
  }

  @CanIgnoreReturnValue
  ListDraft entries(int bits, int... bytes) {
    return claim("status_list", Json.object("bits", bits, "lst", Bytes.url64(zlib(bytes))));
  }

  String token() {
    String input =
        Bytes.url64(Bytes.utf8(Json.write(header)))
            + '.'
            + Bytes.url64(Bytes.utf8(Json.write(claims)));
    return input + '.' + Bytes.url64(signer.sign(input));
  }

  /** One stored block, since a compressor's output differs between JDKs. */
  static byte[] zlib(int... bytes) {
    ByteBuffer out = ByteBuffer.allocate(bytes.length + 11).put(new byte[] {0x78, 1, 1});
    out.order(ByteOrder.LITTLE_ENDIAN)
        .putShort((short) bytes.length)
        .putShort((short) ~bytes.length);
    Adler32 sum = new Adler32();
    for (int value : bytes) {
      out.put((byte) value);
      sum.update(value);
    }
    return out.order(ByteOrder.BIG_ENDIAN).putInt((int) sum.getValue()).array();
  }
}
