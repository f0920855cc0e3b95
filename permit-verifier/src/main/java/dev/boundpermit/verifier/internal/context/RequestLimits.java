package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.core.internal.json.JsonLimits;

/**
 * The limits on a request's size that the steps apply. Users set them through {@code SizeLimits}.
 */
public record RequestLimits(
    int permitBytes, int signatureFieldBytes, int bodyBytes, JsonLimits json) {
  public static final int MAX_BYTES = 256 * 1024 * 1024;

  public RequestLimits {
    requireBytes("the permit limit", permitBytes);
    requireBytes("the signature field limit", signatureFieldBytes);
    requireBytes("the body limit", bodyBytes);
  }

  public static JsonLimits jsonLimits(int depth, int numberSize) {
    requireInRange("the JSON depth limit", depth, JsonLimits.HIGHEST.depth());
    requireInRange("the number limit", numberSize, JsonLimits.HIGHEST.numberSize());
    return new JsonLimits(depth, numberSize);
  }

  public static void requireBytes(String setting, int value) {
    requireInRange(setting, value, MAX_BYTES);
  }

  private static void requireInRange(String setting, int value, int max) {
    if (value < 1 || value > max) {
      throw new IllegalArgumentException(setting + " must be from 1 to " + max + ", not " + value);
    }
  }
}
