package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.key.VerificationKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** To whom an action is presented, and the permit that it gets. */
public record PermitSettings(
    @Nullable String audience,
    @Nullable String permitType,
    boolean statusChecked,
    List<VerificationKey> confirmedBy) {}
