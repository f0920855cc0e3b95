package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Action;
import dev.boundpermit.verifier.internal.context.ActionInput;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.MandateAnswer;
import dev.boundpermit.verifier.internal.context.MatchedCall;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.internal.fetch.FetchCaches;
import dev.boundpermit.verifier.internal.fetch.IssuerKeys;
import dev.boundpermit.verifier.internal.fetch.PresenterKeyDirectory;
import dev.boundpermit.verifier.internal.fetch.StatusListLookup;
import dev.boundpermit.verifier.internal.recording.RecordedAnswers;
import dev.boundpermit.verifier.internal.step.OptionalLimits;
import dev.boundpermit.verifier.trust.Trust;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The user's own code that the steps call. It wraps the steps' internal data in the public types
 * that hooks are given. A verifier keeps its hooks when its trust is replaced.
 */
record Hooks(
    @Nullable PresenterKeys presenterKeys,
    Map<String, ActionRule> actionRules,
    @Nullable StatusCheck status,
    @Nullable MandateEvaluator mandates,
    List<Lookups.CodeRule> rules) {

  /** Connects the steps to the fetched keys and lists, and to these hooks. */
  Lookups lookups(Trust trust, FetchCaches caches) {
    IssuerKeys issuerKeys = new IssuerKeys(caches);
    PresenterKeys keys = Objects.requireNonNullElse(presenterKeys, lookup -> Optional.empty());
    Map<String, Lookups.Hook<ActionInput, Optional<Action>>> derivations = new HashMap<>();
    actionRules.forEach(
        (type, rule) -> derivations.put(type, input -> rule.derive(new ActionSource(input))));
    return new Lookups(
        (token, issuer, context) -> issuerKeys.signerOf(token.jws(), issuer),
        new PresenterKeyDirectory(
                trust,
                caches,
                (presented, thumbprint) -> keys.find(new KeyLookup(presented, thumbprint)))
            ::find,
        derivations,
        status == null ? new StatusListLookup(trust, caches, issuerKeys)::of : statusesFrom(status),
        this::evaluateMandate,
        rules);
  }

  /** Names the hooks that can change a verdict, as a recording lists them. */
  List<String> names() {
    return RecordedAnswers.hookNames(
        presenterKeys != null, actionRules.keySet(), status != null, mandates != null, rules);
  }

  private static Lookups.Statuses statusesFrom(StatusCheck check) {
    return call ->
        StepFailure.callHook(
            Step.CURRENTNESS, Dependency.STATUS, () -> check.statusOf(new Call(call)));
  }

  private Optional<MandateAnswer> evaluateMandate(MatchedCall call) throws Exception {
    return mandates == null
        ? Optional.empty()
        : Objects.requireNonNull(mandates.evaluate(new Call(call)), "it answered null")
            .map(ruling -> ruling.answer);
  }

  /** Throws if the hooks contradict this trust. */
  void requireConsistentWith(Trust trust) {
    for (String type : actionRules.keySet()) {
      if (!trust.actionTypes().containsKey(type)) {
        throw new IllegalStateException(
            "actionRule names " + quote(type) + ", which is not one of the trust's action types");
      }
    }
    OptionalLimits.requireReachable(trust, actionRules.keySet());
    Set<String> names = new HashSet<>();
    trust.rules().forEach(rule -> names.add(rule.name()));
    for (Lookups.CodeRule rule : rules) {
      if (!names.add(rule.label().name())) {
        throw new IllegalStateException("two rules are called " + quote(rule.label().name()));
      }
    }
  }
}
