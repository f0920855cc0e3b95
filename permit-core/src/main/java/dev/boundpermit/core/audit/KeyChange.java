package dev.boundpermit.core.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.Signatures;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The record from which a log is signed by a new key. The new key signs it, as it signs every later
 * record. The previous key endorses it with a second signature, unless that key was lost.
 * Immutable.
 */
public final class KeyChange {
  private static final String NAME = "boundpermit-key-change";
  private static final String FORMAT = NAME + "/1";

  private final ChainHead after;
  private final VerificationKey key;
  private final String previousKey;
  private final @Nullable String endorsement;

  private KeyChange(
      ChainHead after, VerificationKey key, String previousKey, @Nullable String endorsement) {
    this.after = after;
    this.key = key;
    this.previousKey = previousKey;
    this.endorsement = endorsement;
  }

  /** Returns the seq of this record, which is the first that the new key signed. */
  public long seq() {
    return after.count() + 1;
  }

  /** Returns the new key. */
  public VerificationKey key() {
    return key;
  }

  /** Tells whether the previous key signed the change. If not, that key was declared lost. */
  public boolean isEndorsed() {
    return endorsement != null;
  }

  /** Makes the record that follows this head. The endorser is null if the previous key is lost. */
  static UnsealedRecord record(
      ChainHead after, VerificationKey key, VerificationKey previous, @Nullable Signer endorser) {
    Map<String, @Nullable Object> members =
        JsonValues.members(
            "format",
            FORMAT,
            "at",
            Instant.now().truncatedTo(ChronoUnit.MILLIS).toString(),
            "requestId",
            UUID.randomUUID().toString(),
            "hookPoint",
            "key-change",
            "ruleId",
            "boundpermit.key-change",
            "ruleVersion",
            "1",
            "mode",
            Mode.ENFORCE.code(),
            "verdict",
            "pass",
            "status",
            "ok",
            "key",
            StrictJson.object(key.toJwk(), JsonLimits.DEFAULT),
            "previousKey",
            previous.thumbprint());
    if (endorser != null) {
      members.put("endorsement", Signatures.of(statement(after, key), endorser));
    }
    return new UnsealedRecord(members);
  }

  /** Tells whether a record claims to be a key change, of any version. */
  static boolean isClaimedBy(Map<String, @Nullable Object> members) {
    return members.get("format") instanceof String format && format.startsWith(NAME + '/');
  }

  /**
   * Reads a line if it is a key change. Other lines are not parsed. No signature is checked.
   *
   * @throws FormatException if it claims to be one, and is malformed
   */
  static Optional<KeyChange> read(byte[] line) {
    if (!new String(line, ISO_8859_1).contains(NAME)) {
      return Optional.empty();
    }
    Fields record = new Fields(JsonLines.object(line));
    if (!isClaimedBy(record.members())) {
      return Optional.empty();
    }
    var unusedFormat = record.oneOf("format", List.of(FORMAT));
    return Optional.of(
        new KeyChange(
            new ChainHead(record.count("seq") - 1, record.string("prevHash")),
            VerificationKey.parse(JsonWriter.compact(record.object("key").members())),
            record.string("previousKey"),
            record.optionalString("endorsement").orElse(null)));
  }

  /** Tells whether it names this key as the previous one, and any endorsement is this key's. */
  boolean follows(VerificationKey previous) {
    return previousKey.equals(previous.thumbprint())
        && (endorsement == null || Signatures.holds(endorsement, statement(after, key), previous));
  }

  /** It names its place, so that an endorsement cannot be moved to another place or log. */
  private static byte[] statement(ChainHead after, VerificationKey key) {
    return CanonicalJson.utf8(
        JsonValues.members(
            "format", FORMAT,
            "seq", BigInteger.valueOf(after.count() + 1),
            "prevHash", after.hash(),
            "key", key.thumbprint()));
  }
}
