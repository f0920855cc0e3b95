package dev.boundpermit.verifier;

import java.time.Instant;

/** The times of a permit that is alive. */
record Lifetime(Instant issuedAt, Instant expiresAt) {}
