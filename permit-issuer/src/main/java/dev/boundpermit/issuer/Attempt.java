package dev.boundpermit.issuer;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldParser;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One signed request that you sent, and when. Immutable. */
public final class Attempt {
  final CompactJws permit;
  final String contentDigest;
  final Set<String> baseDigests = new HashSet<>();
  final Instant sentAt;

  private Attempt(Request request, @Nullable Instant sentAt) {
    permit = CompactJws.parse(Binding.field(request, Binding.PERMIT), JsonLimits.HIGHEST);
    contentDigest = Digests.of(request.body());
    Member.InnerList input = signatureInput(request, permit);
    for (SignatureBase.AbsentQuery form : SignatureBase.AbsentQuery.values()) {
      baseDigests.add(Digests.of(SignatureBase.bytes(request, input, form)));
    }
    this.sentAt = sentAt == null ? created(input) : sentAt;
  }

  /**
   * Takes a request that was sent as soon as it was signed, at its signature's {@code created}.
   *
   * @throws IllegalArgumentException if it has no permit, or no signature that names the permit's
   *     key
   */
  public static Attempt of(Request request) {
    return new Attempt(request, null);
  }

  /** Does what {@link #of(Request)} does, for a request that was sent at this time. */
  public static Attempt of(Request request, Instant sentAt) {
    return new Attempt(request, requireNonNull(sentAt, "sentAt"));
  }

  private static Member.InnerList signatureInput(Request request, CompactJws permit) {
    BareItem keyId = new BareItem.Str(PermitFormat.presenterThumbprint(permit.claims()).orElse(""));
    for (Member input :
        FieldParser.dictionary(Binding.field(request, Binding.SIGNATURE_INPUT)).values()) {
      if (input instanceof Member.InnerList list && keyId.equals(list.parameters().get("keyid"))) {
        return list;
      }
    }
    throw new FormatException("the request has no signature that names the permit's key");
  }

  private static Instant created(Member.InnerList input) {
    if (input.parameters().get("created") instanceof BareItem.Int seconds) {
      return Instant.ofEpochSecond(seconds.value());
    }
    throw new FormatException("the request's signature has no created time");
  }
}
