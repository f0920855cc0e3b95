package dev.boundpermit.core.internal.http;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.key.Signer;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The fields that carry a permit and bind it to one request and one key. */
public final class Binding {
  public static final String PERMIT = "AADP-Permit";
  public static final String CONTENT_DIGEST = "Content-Digest";
  public static final String IDEMPOTENCY_KEY = "Idempotency-Key";
  public static final String SIGNATURE_INPUT = "Signature-Input";
  public static final String SIGNATURE = "Signature";
  public static final BareItem ALGORITHM = new BareItem.Str("ed25519");

  /** What every signature covers, in the order that onedoor demands. */
  public static final List<Member.Item> COVERED =
      Stream.of(
              "@method",
              "@authority",
              "@path",
              "@query",
              "content-digest",
              "idempotency-key",
              "aadp-permit")
          .map(name -> Member.Item.of(new BareItem.Str(name)))
          .toList();

  static final String LABEL = "sig1";

  private Binding() {}

  /** Returns a field's lines as one value; empty if the request has none. */
  public static String field(Request request, String name) {
    List<String> lines = request.headers(name);
    return lines.size() == 1 ? lines.get(0) : String.join(", ", lines);
  }

  /**
   * Returns the fields for a request, whose builder is used up. They are spelled exactly as onedoor
   * expects: it compares {@code Signature-Input} as text.
   */
  public static Map<String, String> sign(
      Request.Builder unsigned,
      String permit,
      String permitId,
      Signer key,
      Instant created,
      SignatureBase.AbsentQuery absentQuery) {
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put(PERMIT, permit);
    fields.put(CONTENT_DIGEST, Digests.of(unsigned.build().body()));
    fields.put(IDEMPOTENCY_KEY, FieldSerializer.member(Member.Item.of(new BareItem.Str(permitId))));
    fields.forEach(unsigned::header);

    Map<String, BareItem> parameters = new LinkedHashMap<>();
    parameters.put("created", new BareItem.Int(created.getEpochSecond()));
    parameters.put("keyid", new BareItem.Str(key.verificationKey().thumbprint()));
    parameters.put("alg", ALGORITHM);
    Member.InnerList input = new Member.InnerList(COVERED, parameters);
    byte[] base = SignatureBase.bytes(unsigned.build(), input, absentQuery);
    Member signature = Member.Item.of(BareItem.Bytes.of(key.sign(base)));

    fields.put(SIGNATURE_INPUT, FieldSerializer.dictionary(Map.of(LABEL, input)));
    fields.put(SIGNATURE, FieldSerializer.dictionary(Map.of(LABEL, signature)));
    return Collections.unmodifiableMap(fields);
  }
}
