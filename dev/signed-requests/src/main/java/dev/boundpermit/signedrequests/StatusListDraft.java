package dev.boundpermit.signedrequests;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.zip.Adler32;

/** One valid status list, of which a test changes one thing. It signs whatever it is given. */
public final class StatusListDraft {
  public static final String URL = Baseline.ISSUER + "/status/1";

  public final Map<String, Object> header =
      JsonTrees.object("alg", "EdDSA", "typ", "statuslist+jwt", "kid", "k1");
  public final Map<String, Object> claims = JsonTrees.object("sub", URL, "iat", Baseline.NOW);
  public TestKey signer = TestKey.ISSUER;

  /** Entry 3, which is the permit's, is current. Its neighbours are not. */
  public StatusListDraft() {
    entries(2, 0b00_01_01_01, 0b01_01_01_01);
  }

  @CanIgnoreReturnValue
  public StatusListDraft claim(String path, Object value) {
    JsonTrees.set(claims, path, value);
    return this;
  }

  @CanIgnoreReturnValue
  public StatusListDraft header(String name, Object value) {
    JsonTrees.set(header, name, value);
    return this;
  }

  @CanIgnoreReturnValue
  public StatusListDraft by(TestKey party) {
    signer = party;
    return this;
  }

  @CanIgnoreReturnValue
  public StatusListDraft entries(int bits, int... bytes) {
    return claim(
        "status_list", JsonTrees.object("bits", bits, "lst", Encodings.url64(zlib(bytes))));
  }

  public String token() {
    String input =
        Encodings.url64(Encodings.utf8(JsonTrees.write(header)))
            + '.'
            + Encodings.url64(Encodings.utf8(JsonTrees.write(claims)));
    return input + '.' + Encodings.url64(signer.sign(input));
  }

  /** One stored block, since a compressor's output differs between JDKs. */
  public static byte[] zlib(int... bytes) {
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
