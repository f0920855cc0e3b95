package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.PermitFormat;

/**
 * How much a request may ask of the verifier. Immutable. Input past a limit is refused unread, at
 * the step that would read it and with that step's usual reason.
 */
public final class SizeLimits {
  private static final int KIB = 1024;
  private static final int MOST_BYTES = 256 * KIB * KIB;

  final int permitBytes;
  final int signatureFieldBytes;
  final int bodyBytes;
  final JsonLimits json;
  final int storedResponseBytes;

  private SizeLimits(
      int permitBytes,
      int signatureFieldBytes,
      int bodyBytes,
      JsonLimits json,
      int storedResponseBytes) {
    this.permitBytes = within("the permit limit", permitBytes, MOST_BYTES);
    this.signatureFieldBytes = within("the signature field limit", signatureFieldBytes, MOST_BYTES);
    this.bodyBytes = within("the body limit", bodyBytes, MOST_BYTES);
    this.json = json;
    this.storedResponseBytes = within("the stored response limit", storedResponseBytes, MOST_BYTES);
  }

  /** Returns the limits that a verifier has unless it is given others. */
  public static SizeLimits defaults() {
    return new SizeLimits(
        PermitFormat.DEFAULT_MAX_BYTES, 16 * KIB, KIB * KIB, JsonLimits.DEFAULT, 256 * KIB);
  }

  /** Limits the permit. Default: 16 KiB. */
  public SizeLimits withPermitBytes(int most) {
    return new SizeLimits(most, signatureFieldBytes, bodyBytes, json, storedResponseBytes);
  }

  /**
   * Limits {@code Signature-Input}, {@code Signature} and {@code Content-Digest}. Default: 16 KiB
   * each.
   */
  public SizeLimits withSignatureFieldBytes(int most) {
    return new SizeLimits(permitBytes, most, bodyBytes, json, storedResponseBytes);
  }

  /** Limits the body, as sent and as inflated. Default: 1 MiB. */
  public SizeLimits withBodyBytes(int most) {
    return new SizeLimits(permitBytes, signatureFieldBytes, most, json, storedResponseBytes);
  }

  /** Limits the nesting of JSON, in the permit and in the body. Default: 64; at most 256. */
  public SizeLimits withJsonDepth(int most) {
    return with(
        new JsonLimits(
            within("the JSON depth limit", most, JsonLimits.HIGHEST.depth()), json.numberSize()));
  }

  /** Limits a JSON number's digits, and its exponent. Default: 100; at most 1,000. */
  public SizeLimits withNumberSize(int most) {
    return with(
        new JsonLimits(
            json.depth(), within("the number limit", most, JsonLimits.HIGHEST.numberSize())));
  }

  /** Limits the fields and body of a response that is kept for repeats. Default: 256 KiB. */
  public SizeLimits withStoredResponseBytes(int most) {
    return new SizeLimits(permitBytes, signatureFieldBytes, bodyBytes, json, most);
  }

  /** Returns the body limit. A server need read only one byte more than this to get the refusal. */
  public int bodyBytes() {
    return bodyBytes;
  }

  /** Returns the limit on a response that is kept for repeats. */
  public int storedResponseBytes() {
    return storedResponseBytes;
  }

  private SizeLimits with(JsonLimits other) {
    return new SizeLimits(permitBytes, signatureFieldBytes, bodyBytes, other, storedResponseBytes);
  }

  private static int within(String setting, int value, int most) {
    if (value < 1 || value > most) {
      throw new IllegalArgumentException(setting + " must be from 1 to " + most + ", not " + value);
    }
    return value;
  }
}
