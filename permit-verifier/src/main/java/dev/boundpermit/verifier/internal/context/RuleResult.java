package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.verifier.internal.rule.RuleLabel;
import org.jspecify.annotations.Nullable;

/**
 * How one rule of step 12 answered.
 *
 * @param reason why it objected or failed, with nothing of the request in it; null if it allowed
 */
public record RuleResult(RuleLabel rule, boolean failed, @Nullable String reason) {}
