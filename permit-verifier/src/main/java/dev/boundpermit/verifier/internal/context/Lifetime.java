package dev.boundpermit.verifier.internal.context;

import java.time.Instant;

/** The times of a permit that is alive. */
public record Lifetime(Instant issuedAt, Instant expiresAt) {}
