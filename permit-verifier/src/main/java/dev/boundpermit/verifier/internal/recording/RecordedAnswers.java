package dev.boundpermit.verifier.internal.recording;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.StatusCheck;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.ActionInput;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.MandateAnswer;
import dev.boundpermit.verifier.internal.context.MatchedCall;
import dev.boundpermit.verifier.internal.context.PermitToken;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.internal.context.VerificationContext;
import dev.boundpermit.verifier.internal.fetch.IssuerKeys;
import dev.boundpermit.verifier.internal.fetch.PresenterKeyDirectory;
import dev.boundpermit.verifier.internal.fetch.StatusListLookup;
import dev.boundpermit.verifier.internal.rule.RuleLabel;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Records what key sets, status lists and hooks answer, and gives those answers back in a replay.
 * Each answer is stored under a "question", a text that names its source, so that a replay never
 * uses one source's answer for another. A null answer means that the source failed or refused,
 * which ended the steps.
 */
public final class RecordedAnswers {
  private static final String PRESENTER_KEYS = "presenter-keys";
  private static final String STATUS = "status";
  private static final String MANDATE = "mandate";
  private static final String ACTION = "action ";
  private static final String RULE = "rule ";

  /** Ends a replay's steps where the recording has no answer to give. */
  public static final class NoAnswer extends Exception {
    private static final long serialVersionUID = 1L;

    /** Whether the recorded steps ended at this very question. */
    public final boolean asRecorded;

    NoAnswer(String question, boolean asRecorded) {
      super(question, null, false, false);
      this.asRecorded = asRecorded;
    }
  }

  private interface AnswerSource<T, E extends Exception> {
    T ask() throws E;
  }

  private RecordedAnswers() {}

  /** Names the hooks that can change a verdict. */
  public static List<String> hookNames(
      boolean presenterKeys,
      Set<String> actionTypes,
      boolean status,
      boolean mandates,
      List<Lookups.CodeRule> rules) {
    List<String> names = new ArrayList<>();
    if (presenterKeys) {
      names.add(PRESENTER_KEYS);
    }
    actionTypes.forEach(type -> names.add(ACTION + type));
    if (status) {
      names.add(STATUS);
    }
    if (mandates) {
      names.add(MANDATE);
    }
    rules.stream()
        .filter(rule -> rule.label().mode() == Mode.ENFORCE)
        .forEach(rule -> names.add(RULE + rule.label().name()));
    return names;
  }

  public static Lookups noting(Lookups live, List<String> hooks) {
    Map<String, Lookups.Hook<ActionInput, Optional<Action>>> actionRules = new HashMap<>();
    live.actionRules()
        .forEach(
            (type, rule) ->
                actionRules.put(
                    type,
                    source ->
                        note(
                            source.context(),
                            ACTION + type,
                            () -> rule.ask(source),
                            action -> action.map(Action::toJson).orElse(""))));
    return new Lookups(
        (token, issuer, context) -> {
          AnswerSource<Boolean, StepFailure> check =
              () -> {
                live.signers().require(token, issuer, context);
                return true;
              };
          var unused =
              issuer.jwksUri().isEmpty()
                  ? check.ask()
                  : note(context, signerIn(issuer), check, yes -> yes);
        },
        (presented, thumbprint) ->
            presented.context().trust.presenterKeys().containsKey(thumbprint)
                ? live.keys().find(presented, thumbprint)
                : note(
                    presented.context(),
                    keyIn(presented.context().trust),
                    () -> live.keys().find(presented, thumbprint),
                    VerificationKey::toJwk),
        actionRules,
        call ->
            note(call.context(), statusOf(call, hooks), () -> live.statuses().of(call), Enum::name),
        call ->
            note(
                call.context(),
                MANDATE,
                () -> live.mandates().ask(call),
                RecordedAnswers::serialized),
        live.rules().stream()
            .map(
                rule ->
                    new Lookups.CodeRule(
                        rule.label(),
                        call ->
                            note(
                                call.context(),
                                RULE + rule.label().name(),
                                () -> rule.policy().ask(call),
                                yes -> yes)))
            .toList());
  }

  public static Lookups replaying(Trust trust, List<String> hooks, Fields answers) {
    Map<String, Lookups.Hook<ActionInput, Optional<Action>>> actionRules = new HashMap<>();
    List<Lookups.CodeRule> rules = new ArrayList<>();
    for (String hook : hooks) {
      if (hook.startsWith(ACTION)) {
        actionRules.put(
            hook.substring(ACTION.length()),
            source ->
                Optional.of(having(hook, answers).string(hook))
                    .filter(json -> !json.isEmpty())
                    .map(Action::parse));
      } else if (hook.startsWith(RULE)) {
        rules.add(
            new Lookups.CodeRule(
                new RuleLabel(hook.substring(RULE.length()), "recorded", Mode.ENFORCE),
                call -> having(hook, answers).flag(hook)));
      }
    }
    return new Lookups(
        (token, issuer, context) -> requireSigner(token, issuer, answers),
        (presented, thumbprint) -> key(thumbprint, trust, hooks, answers),
        actionRules,
        call -> status(call, hooks, answers),
        call ->
            hooks.contains(MANDATE)
                ? ruling(having(MANDATE, answers).strings(MANDATE))
                : Optional.empty(),
        rules);
  }

  private static <T, E extends Exception> T note(
      VerificationContext context,
      String question,
      AnswerSource<T, E> source,
      Function<T, Object> serializer)
      throws E {
    context.answers.put(question, null);
    T answer = source.ask();
    context.answers.put(question, serializer.apply(answer));
    return answer;
  }

  private static Fields having(String question, Fields answers) throws NoAnswer {
    if (!answers.has(question)) {
      throw new NoAnswer(question, answers.members().containsKey(question));
    }
    return answers;
  }

  private static void requireSigner(PermitToken token, TrustedIssuer issuer, Fields answers)
      throws StepFailure {
    if (issuer.jwksUri().isEmpty()) {
      IssuerKeys.listedSignerOf(token.jws(), issuer);
    } else {
      var unused =
          StepFailure.callHook(
              Step.ISSUER, Dependency.ISSUER_KEYS, () -> having(signerIn(issuer), answers));
    }
  }

  private static VerificationKey key(
      String thumbprint, Trust trust, List<String> hooks, Fields answers) throws StepFailure {
    VerificationKey listed = trust.presenterKeys().get(thumbprint);
    if (listed != null) {
      return listed;
    } else if (trust.presenterJwksUri().isEmpty() && !hooks.contains(PRESENTER_KEYS)) {
      throw PresenterKeyDirectory.unknown(thumbprint, "");
    }
    return StepFailure.callHook(
        Step.SIGNATURE,
        Dependency.PRESENTER_KEY_DIRECTORY,
        () -> VerificationKey.parse(having(keyIn(trust), answers).string(keyIn(trust))));
  }

  private static StatusCheck.Status status(MatchedCall call, List<String> hooks, Fields answers)
      throws StepFailure {
    if (!hooks.contains(STATUS)) {
      var unused = StatusListLookup.prefixOf(call.trustedIssuer());
    }
    String question = statusOf(call, hooks);
    return StepFailure.callHook(
        Step.CURRENTNESS,
        Dependency.STATUS,
        () -> StatusCheck.Status.valueOf(having(question, answers).string(question)));
  }

  private static String signerIn(TrustedIssuer issuer) {
    return "signer in " + issuer.jwksUri().orElseThrow();
  }

  private static String keyIn(Trust trust) {
    return "presenter's key" + trust.presenterJwksUri().map(url -> " in " + url).orElse("");
  }

  private static String statusOf(MatchedCall call, List<String> hooks) {
    return hooks.contains(STATUS)
        ? STATUS
        : "status under "
            + call.trustedIssuer().statusUriPrefix().map(URI::toString).orElse("no prefix");
  }

  private static List<String> serialized(Optional<MandateAnswer> ruling) {
    return ruling
        .map(
            answer ->
                List.of(
                    answer.objection() == null ? "permit" : answer.objection().code(),
                    answer.digest()))
        .orElse(List.of());
  }

  private static Optional<MandateAnswer> ruling(List<String> serialized) {
    if (serialized.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new MandateAnswer(
            serialized.get(1),
            switch (serialized.get(0)) {
              case "permit" -> null;
              case "mandate-pending" -> Reason.MANDATE_PENDING;
              default -> Reason.MANDATE_DENIED;
            }));
  }
}
