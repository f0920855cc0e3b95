package dev.boundpermit.core.internal.chain;

/** Where a chain ends: how many records it has, and the last one's hash. */
public record ChainHead(long count, String hash) {
  public static final ChainHead EMPTY = new ChainHead(0, "0".repeat(64));
}
