package dev.boundpermit.issuer;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.BodyCollector;
import dev.boundpermit.core.internal.http.OutgoingRequest;
import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts a permit on a request, and signs the request with the presenter's key. Immutable and
 * thread-safe. To retry, sign the same request with the same permit again.
 */
public final class RequestSigner {
  private final Signer key;
  private final Clock clock;
  private final SignatureBase.AbsentQuery absentQuery;

  private RequestSigner(Signer key, Clock clock, SignatureBase.AbsentQuery absentQuery) {
    this.key = requireNonNull(key, "key");
    this.clock = requireNonNull(clock, "clock");
    this.absentQuery = absentQuery;
  }

  /** Returns a signer for the presenter that holds this key. */
  public static RequestSigner of(Signer key) {
    return new RequestSigner(
        CheckedSigner.of(key), Clock.systemUTC(), SignatureBase.AbsentQuery.QUESTION_MARK);
  }

  /** Returns this signer with another clock. */
  public RequestSigner withClock(Clock clock) {
    return new RequestSigner(key, clock, absentQuery);
  }

  /**
   * Returns a signer that, for a request with no query, signs {@code @query} as the empty text and
   * not as RFC 9421's {@code ?}. Recipients that follow onedoor's guide need it; ours takes either.
   */
  public RequestSigner withEmptyQuery() {
    return new RequestSigner(key, clock, SignatureBase.AbsentQuery.EMPTY);
  }

  /**
   * Returns the request with the fields of {@link #fields}, in place of any of those that it had.
   * Its body is read into memory once, so that what is sent is what was signed.
   *
   * @throws IOException if the body cannot be read
   */
  public HttpRequest sign(HttpRequest request, String permit)
      throws IOException, InterruptedException {
    byte[] body = BodyCollector.bodyOf(request);
    HttpRequest.Builder signed = withBody(request, body);
    fields(request.method(), request.uri(), body, permit).forEach(signed::setHeader);
    return signed.build();
  }

  /**
   * Returns the five header fields for any other client, which must then send exactly this method,
   * URL and body. {@code Content-Type} is yours to add.
   *
   * @param body the bytes as they will be sent, so after any compression
   * @throws IllegalArgumentException if the URL is not an http or https one, or the permit is
   *     malformed or bound to another key
   * @throws dev.boundpermit.core.key.SigningException if the signer fails
   */
  public Map<String, String> fields(String method, URI url, byte[] body, String permit) {
    Map<String, @Nullable Object> claims = CompactJws.parse(permit, JsonLimits.HIGHEST).claims();
    String thumbprint = key.verificationKey().thumbprint();
    String bound = PermitFormat.presenterThumbprint(claims).orElse("");
    if (!bound.equals(thumbprint)) {
      throw new FormatException(
          "the permit is bound to the key "
              + quote(bound)
              + ", and this one is "
              + quote(thumbprint));
    }
    return Binding.sign(
        OutgoingRequest.request(method, url).body(body),
        permit,
        PermitFormat.id(claims),
        key,
        clock.instant(),
        absentQuery);
  }

  Instant now() {
    return clock.instant();
  }

  /** Returns the request as it will be signed: its URL in ASCII, and its body in memory. */
  static HttpRequest.Builder withBody(HttpRequest request, byte[] body) {
    HttpRequest.Builder copy =
        HttpRequest.newBuilder(request, (name, value) -> true)
            .uri(URI.create(request.uri().toASCIIString()));
    return request.bodyPublisher().isEmpty()
        ? copy
        : copy.method(request.method(), HttpRequest.BodyPublishers.ofByteArray(body));
  }
}
