package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.verifier.internal.context.RequestLimits;

/**
 * Limits on the size and nesting of a request. Immutable. Input past a limit is refused without
 * being parsed, at the step that would parse it and with that step's usual reason.
 */
public final class SizeLimits {
  private static final int KIB = 1024;

  final RequestLimits request;
  final int storedResponseBytes;

  private SizeLimits(
      int permitBytes,
      int signatureFieldBytes,
      int bodyBytes,
      JsonLimits json,
      int storedResponseBytes) {
    this.request = new RequestLimits(permitBytes, signatureFieldBytes, bodyBytes, json);
    RequestLimits.requireBytes("the stored response limit", storedResponseBytes);
    this.storedResponseBytes = storedResponseBytes;
  }

  /** Returns the limits that a verifier has unless it is given others. */
  public static SizeLimits defaults() {
    return new SizeLimits(
        PermitFormat.DEFAULT_MAX_BYTES, 16 * KIB, KIB * KIB, JsonLimits.DEFAULT, 256 * KIB);
  }

  /** Limits the permit. Default: 16 KiB. */
  public SizeLimits withPermitBytes(int most) {
    return new SizeLimits(
        most,
        request.signatureFieldBytes(),
        request.bodyBytes(),
        request.json(),
        storedResponseBytes);
  }

  /**
   * Limits {@code Signature-Input}, {@code Signature} and {@code Content-Digest}. Default: 16 KiB
   * each.
   */
  public SizeLimits withSignatureFieldBytes(int most) {
    return new SizeLimits(
        request.permitBytes(), most, request.bodyBytes(), request.json(), storedResponseBytes);
  }

  /** Limits the body, as sent and as inflated. Default: 1 MiB. */
  public SizeLimits withBodyBytes(int most) {
    return new SizeLimits(
        request.permitBytes(),
        request.signatureFieldBytes(),
        most,
        request.json(),
        storedResponseBytes);
  }

  /** Limits the nesting of JSON, in the permit and in the body. Default: 64; at most 256. */
  public SizeLimits withJsonDepth(int most) {
    return with(RequestLimits.jsonLimits(most, request.json().numberSize()));
  }

  /** Limits a JSON number's digits, and its exponent. Default: 100; at most 1,000. */
  public SizeLimits withNumberSize(int most) {
    return with(RequestLimits.jsonLimits(request.json().depth(), most));
  }

  /** Limits the fields and body of a response that is kept for repeats. Default: 256 KiB. */
  public SizeLimits withStoredResponseBytes(int most) {
    return new SizeLimits(
        request.permitBytes(),
        request.signatureFieldBytes(),
        request.bodyBytes(),
        request.json(),
        most);
  }

  /** Returns the body limit. A server need read only one byte more than this to get the refusal. */
  public int bodyBytes() {
    return request.bodyBytes();
  }

  /** Returns the limit on a response that is kept for repeats. */
  public int storedResponseBytes() {
    return storedResponseBytes;
  }

  private SizeLimits with(JsonLimits other) {
    return new SizeLimits(
        request.permitBytes(),
        request.signatureFieldBytes(),
        request.bodyBytes(),
        other,
        storedResponseBytes);
  }
}
