package dev.boundpermit.core.internal.chain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one line says of its place in a chain. Reading it needs no other line, so all cores can.
 *
 * @param seq 0 if the line is no record
 * @param fault what is wrong with the line in itself
 */
public record ChainLink(long seq, String previous, String hash, @Nullable String fault) {
  public static final String WRONG_KEY =
      "the signature is not this key's: the record is forged, or the key is another log's";

  public static ChainLink read(byte[] line, VerificationKey key) {
    return read(line, record -> Optional.of(key));
  }

  /** Checks the signature under the key that is chosen for the record, if any is. */
  public static ChainLink read(byte[] line, Function<Fields, Optional<VerificationKey>> signer) {
    return readWith(
        line,
        record -> {
          Optional<VerificationKey> key = signer.apply(record);
          Object signature = record.members().get(UnsealedRecord.SIGNATURE);
          return digest ->
              key.isPresent() ? Signatures.holds(signature, digest, key.get()) : signature == null;
        });
  }

  /** Checks a record's hash, and not its signature. */
  public static ChainLink readHashOnly(String line) {
    return readWith(line.getBytes(UTF_8), record -> digest -> true);
  }

  private static ChainLink readWith(byte[] line, Function<Fields, Predicate<byte[]>> isSigned) {
    try {
      Fields record = new Fields(JsonLines.object(line));
      long seq = record.count(UnsealedRecord.SEQ);
      if (seq == 0) {
        throw record.wrong(UnsealedRecord.SEQ, "at least 1");
      }
      String hash = record.string(UnsealedRecord.HASH);
      return new ChainLink(
          seq,
          record.string(UnsealedRecord.PREVIOUS),
          hash,
          fault(record, hash, isSigned.apply(record)));
    } catch (FormatException e) {
      return unreadable("the line is no record: " + e.getMessage());
    }
  }

  public static ChainLink unreadable(String why) {
    return new ChainLink(0, "", "", why);
  }

  /** Tells whether a line that has no ending is the start of a record, as a crash leaves it. */
  public static boolean isTorn(byte[] line) {
    int depth = 0;
    boolean inString = false;
    for (int i = 0; i < line.length; i++) {
      if (inString && line[i] == '\\') {
        i++;
      } else if (line[i] == '"') {
        inString = !inString;
      } else if (!inString && line[i] == '{') {
        depth++;
      } else if (!inString && line[i] == '}' && --depth == 0) {
        return false;
      }
    }
    // After a power cut, blocks that were never written read as zeros.
    return line[0] == '{' || line[0] == 0;
  }

  /** Says why this is not the record that follows that head; null if it is. */
  public @Nullable String faultAfter(ChainHead head) {
    long expected = head.count() + 1;
    if (seq == 0) {
      return fault;
    } else if (seq != expected) {
      return "the seq is "
          + seq
          + " where "
          + expected
          + " belongs: a record is missing, added or moved";
    } else if (!previous.equals(head.hash())) {
      return "the link is broken: prevHash is not the hash of the record before";
    }
    return fault;
  }

  public ChainHead head() {
    return new ChainHead(seq, hash);
  }

  private static @Nullable String fault(Fields record, String hash, Predicate<byte[]> isSigned) {
    Map<String, @Nullable Object> hashed = record.members();
    JsonValues.eachNumber(
        hashed,
        number -> {
          if (number instanceof BigDecimal decimal) {
            JsonValues.requireExact(decimal);
          }
        });
    byte[] digest =
        Digests.sha256(
            CanonicalJson.utf8Without(
                hashed, Set.of(UnsealedRecord.HASH, UnsealedRecord.SIGNATURE)));
    if (!HexFormat.of().formatHex(digest).equals(hash)) {
      return "the hash is not that of the record: it was altered";
    }
    return isSigned.test(digest) ? null : WRONG_KEY;
  }
}
