package dev.boundpermit.decider.internal.ledger;

import org.jspecify.annotations.Nullable;

/**
 * How a principal was authenticated, so that each call can check that it still holds.
 *
 * @param added the row that added the principal, since a later one may have the same name
 * @param keyHash the hash of the bearer key, or null if the program vouches for the principal
 */
public record Credential(long added, @Nullable String keyHash) {}
