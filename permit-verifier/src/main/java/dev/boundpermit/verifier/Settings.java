package dev.boundpermit.verifier;

import dev.boundpermit.core.key.SigningKey;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a verifier keeps when its trust is replaced. */
record Settings(
    SizeLimits limits,
    Clock clock,
    PresenterKeys presenterKeys,
    Map<String, ActionRule> actionRules,
    @Nullable StatusCheck status,
    MandateEvaluator mandates,
    List<LocalPolicy> policies,
    ConsumeStep consume,
    @Nullable SigningKey confirmationKey) {}
