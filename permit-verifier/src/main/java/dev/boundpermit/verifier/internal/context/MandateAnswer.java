package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.verifier.Reason;
import org.jspecify.annotations.Nullable;

/**
 * What the mandate evaluator said, as step 11 reads it.
 *
 * @param objection the reason to refuse; null if the mandate allows the call
 */
public record MandateAnswer(String digest, @Nullable Reason objection) {}
