package dev.boundpermit.verifier.internal.context;

import java.time.Instant;

/** The result of step 4: the times of a permit that is valid now. */
public record Lifetime(Instant issuedAt, Instant expiresAt) {}
