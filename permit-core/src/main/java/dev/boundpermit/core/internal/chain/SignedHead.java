package dev.boundpermit.core.internal.chain;

import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A checkpoint's content: a chain's head, and when it was signed. */
public record SignedHead(ChainHead head, String at, String signature) {
  public static final String FORMAT = "boundpermit-checkpoint/1";

  public static SignedHead of(ChainHead head, Signer key) {
    String at = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    return new SignedHead(head, at, Signatures.of(CanonicalJson.utf8(members(head, at)), key));
  }

  public boolean isSignedBy(VerificationKey key) {
    return Signatures.holds(signature, CanonicalJson.utf8(members(head, at)), key);
  }

  public String toJson() {
    Map<String, @Nullable Object> members = members(head, at);
    members.put("sig", signature);
    return JsonWriter.compact(members);
  }

  /**
   * As JSON these members are longer than the 32 bytes of a record's hash, so a checkpoint's
   * signature cannot be mistaken for a record's.
   */
  private static Map<String, @Nullable Object> members(ChainHead head, String at) {
    return JsonValues.members(
        "format", FORMAT, "count", BigInteger.valueOf(head.count()), "head", head.hash(), "at", at);
  }
}
