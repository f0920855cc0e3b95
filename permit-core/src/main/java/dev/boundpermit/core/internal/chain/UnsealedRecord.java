package dev.boundpermit.core.internal.chain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A record that has no place in a chain yet. Its canonical form is written ahead, in the three
 * parts around {@code prevHash} and {@code seq}, so that the one writer has little left to do.
 */
public final class UnsealedRecord {
  /** Every reader of a chain takes lines up to this. */
  public static final int MAX_LINE_BYTES = 1024 * 1024;

  static final String SEQ = "seq";
  static final String PREVIOUS = "prevHash";
  static final String HASH = "hash";
  static final String SIGNATURE = "sig";

  private static final int ROOM_FOR_SEAL = 512;
  private static final int EXACT_BITS = 53;
  private static final Pattern SEAL =
      Pattern.compile(",\"hash\":\"([0-9a-f]{64})\"(?:,\"sig\":\"[^\"\\\\]*+\")?}");

  /** A record's line, in ASCII and with no ending, and the head that it makes. */
  public record Sealed(ChainHead head, String line) {
    /** Returns what the record's signature covers. */
    public byte[] digest() {
      return HexFormat.of().parseHex(head.hash());
    }

    /**
     * Tells, without parsing the line, that it has its head's hash and follows that record. False
     * proves nothing: a line with characters beyond ASCII needs a {@link ChainLink}.
     */
    public boolean plainlyFollows(ChainHead previous) {
      int seal = line.lastIndexOf(",\"hash\":\"");
      Matcher ending = SEAL.matcher(line).region(Math.max(seal, 0), line.length());
      return head.count() == previous.count() + 1
          && ending.matches()
          && ending.group(1).equals(head.hash())
          && line.contains("\"prevHash\":\"" + previous.hash() + "\",")
          && line.contains("\"seq\":" + head.count() + ',')
          && Arrays.equals(
              Digests.sha256((line.substring(0, seal) + '}').getBytes(UTF_8)), digest());
    }

    public Sealed signedBy(Signer key) {
      return withSignature(key.sign(digest()));
    }

    public Sealed withSignature(byte[] signature) {
      return new Sealed(
          head,
          line.substring(0, line.length() - 1)
              + ",\"sig\":\""
              + Signatures.spelled(signature)
              + "\"}");
    }
  }

  private final String before;
  private final String between;
  private final String after;

  /** Takes the values of {@link StrictJson}. */
  public UnsealedRecord(Map<String, @Nullable Object> members) {
    this(members, MAX_LINE_BYTES);
  }

  /** The same, for a chain whose readers take longer lines. */
  public UnsealedRecord(Map<String, @Nullable Object> members, int maxBytes) {
    for (String name : List.of(SEQ, PREVIOUS, HASH, SIGNATURE)) {
      if (members.containsKey(name)) {
        throw new FormatException("the member " + name + " is the chain's own");
      }
    }
    JsonValues.eachNumber(members, UnsealedRecord::requirePortable);
    NavigableMap<String, @Nullable Object> sorted = new TreeMap<>(members);
    before = part(sorted.headMap(PREVIOUS), "", ",");
    between = part(sorted.subMap(PREVIOUS, SEQ), "", ",");
    after = part(sorted.tailMap(SEQ), ",", "");
    // An escape has six bytes.
    if (6L * size() > maxBytes - ROOM_FOR_SEAL
        && JsonWriter.ascii(before + between + after).length() > maxBytes - ROOM_FOR_SEAL) {
      throw new FormatException("a record may have at most " + maxBytes + " bytes");
    }
  }

  /** Returns about how many characters it has. */
  public int size() {
    return before.length() + between.length() + after.length();
  }

  /** Gives it its place, and no signature yet: the next record need not wait for that. */
  public Sealed after(ChainHead previous) {
    long seq = previous.count() + 1;
    String canonical =
        '{'
            + before
            + "\"prevHash\":\""
            + previous.hash()
            + "\","
            + between
            + "\"seq\":"
            + seq
            + after
            + '}';
    byte[] digest = Digests.sha256(canonical.getBytes(UTF_8));
    String hash = HexFormat.of().formatHex(digest);
    return new Sealed(
        new ChainHead(seq, hash),
        JsonWriter.ascii(canonical.substring(0, canonical.length() - 1))
            + ",\"hash\":\""
            + hash
            + "\"}");
  }

  private static String part(Map<String, @Nullable Object> members, String lead, String trail) {
    String object = CanonicalJson.write(members);
    return members.isEmpty() ? "" : lead + object.substring(1, object.length() - 1) + trail;
  }

  private static void requirePortable(Number number) {
    if (number instanceof BigDecimal decimal) {
      JsonValues.requireExact(decimal);
    } else if (((BigInteger) number).abs().bitLength() > EXACT_BITS) {
      throw new FormatException("JavaScript would round the number " + number + "; give a string");
    }
  }
}
