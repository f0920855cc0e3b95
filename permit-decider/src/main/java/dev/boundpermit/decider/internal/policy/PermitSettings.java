package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.key.VerificationKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rule's settings for its recipient and its permit.
 *
 * @param audience the recipient, from {@code present_bound}
 * @param permitType the action type in the permit, or null if the rule mints no permit
 * @param statusChecked whether the recipient must check that the permit is not revoked
 * @param confirmedBy the recipient's keys. Reserved money is released on a confirmation signed by
 *     one of them.
 */
public record PermitSettings(
    @Nullable String audience,
    @Nullable String permitType,
    boolean statusChecked,
    List<VerificationKey> confirmedBy) {}
