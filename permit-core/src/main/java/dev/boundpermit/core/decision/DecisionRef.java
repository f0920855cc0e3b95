package dev.boundpermit.core.decision;

import dev.boundpermit.core.internal.chain.LedgerRows;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Names one row of an issuer's ledger, by its digest. Immutable. */
public final class DecisionRef {
  private static final Pattern DIGEST = Pattern.compile("sha256:[0-9a-fA-F]{64}");

  private final String requestId;
  private final String digest;
  private final String verdict;
  private final String issuer;

  private DecisionRef(Fields fields) {
    var unused = fields.oneOf("format", List.of(LedgerRows.REFERENCE_FORMAT));
    requestId = nonEmpty(fields, "request_id");
    digest = fields.string("decision_digest");
    verdict = fields.oneOf("verdict", List.of("permit", "deny", "propose"));
    issuer = nonEmpty(fields, "issuer");
    if (!DIGEST.matcher(digest).matches()) {
      throw fields.wrong("decision_digest", "sha256: and 64 hex digits");
    }
  }

  /**
   * Reads a reference.
   *
   * @throws IllegalArgumentException if it is malformed, naming the cause
   */
  public static DecisionRef parse(String json) {
    return new DecisionRef(
        new Fields(StrictJson.object(ByteOrderMark.strip(json), JsonLimits.DEFAULT)));
  }

  /** Returns the id of the request that was decided. Several rows may have it. */
  public String requestId() {
    return requestId;
  }

  /** Returns the row's digest, as {@code sha256:HEX}. */
  public String digest() {
    return digest;
  }

  /** Returns {@code permit}, {@code deny} or {@code propose}. */
  public String verdict() {
    return verdict;
  }

  /** Returns who is said to have decided. A check against an export does not prove that. */
  public String issuer() {
    return issuer;
  }

  /** Returns it as one line. */
  public String toJson() {
    return JsonWriter.compact(
        JsonValues.members(
            "format",
            LedgerRows.REFERENCE_FORMAT,
            "request_id",
            requestId,
            "decision_digest",
            digest,
            "verdict",
            verdict,
            "issuer",
            issuer));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DecisionRef that && toJson().equals(that.toJson());
  }

  @Override
  public int hashCode() {
    return digest.hashCode();
  }

  @Override
  public String toString() {
    return toJson();
  }

  private static String nonEmpty(Fields fields, String name) {
    if (fields.string(name).isEmpty()) {
      throw fields.wrong(name, "a string that is not empty");
    }
    return fields.string(name);
  }
}
