package dev.boundpermit.core.internal.chain;

/** Where a chain ends: how many records it has, and the last one's hash. */
public record Head(long count, String hash) {
  public static final Head EMPTY = new Head(0, "0".repeat(64));
}
