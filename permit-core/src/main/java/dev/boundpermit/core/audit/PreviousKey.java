package dev.boundpermit.core.audit;

import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import org.jspecify.annotations.Nullable;

/**
 * The key that a log is to be moved away from.
 *
 * @param signer null if its private half is lost
 */
record PreviousKey(VerificationKey key, @Nullable Signer signer) {}
