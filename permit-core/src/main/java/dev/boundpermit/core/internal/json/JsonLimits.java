package dev.boundpermit.core.internal.json;

/**
 * How much a JSON text may ask of its reader.
 *
 * @param depth objects and arrays inside one another; the outermost counts as 1
 * @param numberSize a number's digits, and the magnitude of its exponent
 */
public record JsonLimits(int depth, int numberSize) {
  public static final JsonLimits DEFAULT = new JsonLimits(64, 100);

  /** The most that may be configured. It keeps recursion and decimal arithmetic cheap. */
  public static final JsonLimits HIGHEST = new JsonLimits(256, 1000);
}
