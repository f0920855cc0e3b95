package dev.boundpermit.verifier;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.internal.rule.RuleLabel;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Notes what key sets, status lists and hooks answer, and gives those answers back in a replay.
 * Each is kept under a question that names its source, so that another source's is never taken for
 * it. A null stands for a source that ended the steps.
 */
final class RecordedAnswers {
  private static final String PRESENTER_KEYS = "presenter-keys";
  private static final String STATUS = "status";
  private static final String MANDATE = "mandate";
  private static final String ACTION = "action ";
  private static final String RULE = "rule ";

  /** Ends a replay's steps where the recording has no answer to give. */
  static final class NoAnswer extends Exception {
    private static final long serialVersionUID = 1L;

    /** Whether the recorded steps ended at this very question. */
    final boolean asRecorded;

    NoAnswer(String question, boolean asRecorded) {
      super(question, null, false, false);
      this.asRecorded = asRecorded;
    }
  }

  private interface Source<T, E extends Exception> {
    T ask() throws E;
  }

  private RecordedAnswers() {}

  /** Names the hooks that can change a verdict. */
  static List<String> namesOf(Hooks hooks) {
    List<String> names = new ArrayList<>();
    Optional.ofNullable(hooks.presenterKeys()).ifPresent(hook -> names.add(PRESENTER_KEYS));
    hooks.actionRules().keySet().forEach(type -> names.add(ACTION + type));
    Optional.ofNullable(hooks.status()).ifPresent(hook -> names.add(STATUS));
    Optional.ofNullable(hooks.mandates()).ifPresent(hook -> names.add(MANDATE));
    hooks.rules().stream()
        .filter(rule -> rule.label().mode() == Mode.ENFORCE)
        .forEach(rule -> names.add(RULE + rule.label().name()));
    return names;
  }

  static Lookups noting(Lookups live, List<String> hooks) {
    Map<String, ActionRule> actionRules = new HashMap<>();
    live.actionRules()
        .forEach(
            (type, rule) ->
                actionRules.put(
                    type,
                    source ->
                        note(
                            source.trace,
                            ACTION + type,
                            () -> rule.derive(source),
                            action -> action.map(Action::toJson).orElse(""))));
    return new Lookups(
        (token, issuer, trace) -> {
          Source<Boolean, Stop> check =
              () -> {
                live.signers().require(token, issuer, trace);
                return true;
              };
          var unused =
              issuer.jwksUri().isEmpty()
                  ? check.ask()
                  : note(trace, signerIn(issuer), check, yes -> yes);
        },
        (presentation, thumbprint) ->
            presentation.trace.trust.presenterKeys().containsKey(thumbprint)
                ? live.keys().find(presentation, thumbprint)
                : note(
                    presentation.trace,
                    keyIn(presentation.trace.trust),
                    () -> live.keys().find(presentation, thumbprint),
                    VerificationKey::toJwk),
        actionRules,
        call -> note(call.trace, statusOf(call, hooks), () -> live.statuses().of(call), Enum::name),
        call ->
            note(
                call.trace,
                MANDATE,
                () -> live.mandates().evaluate(call),
                RecordedAnswers::spelled),
        live.rules().stream()
            .map(
                rule ->
                    new PolicyStep.CodeRule(
                        rule.label(),
                        call ->
                            note(
                                call.trace,
                                RULE + rule.label().name(),
                                () -> rule.policy().allows(call),
                                yes -> yes)))
            .toList());
  }

  static Lookups replaying(Trust trust, List<String> hooks, Fields answers) {
    Map<String, ActionRule> actionRules = new HashMap<>();
    List<PolicyStep.CodeRule> rules = new ArrayList<>();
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
            new PolicyStep.CodeRule(
                new RuleLabel(hook.substring(RULE.length()), "recorded", Mode.ENFORCE),
                call -> having(hook, answers).flag(hook)));
      }
    }
    return new Lookups(
        (token, issuer, trace) -> requireSigner(token, issuer, answers),
        (presentation, thumbprint) -> key(thumbprint, trust, hooks, answers),
        actionRules,
        call -> status(call, hooks, answers),
        call ->
            hooks.contains(MANDATE)
                ? ruling(having(MANDATE, answers).strings(MANDATE))
                : Optional.empty(),
        rules);
  }

  private static <T, E extends Exception> T note(
      Trace trace, String question, Source<T, E> source, Function<T, Object> spelling) throws E {
    trace.answers.put(question, null);
    T answer = source.ask();
    trace.answers.put(question, spelling.apply(answer));
    return answer;
  }

  private static Fields having(String question, Fields answers) throws NoAnswer {
    if (!answers.has(question)) {
      throw new NoAnswer(question, answers.members().containsKey(question));
    }
    return answers;
  }

  private static void requireSigner(Token token, TrustedIssuer issuer, Fields answers) throws Stop {
    if (issuer.jwksUri().isEmpty()) {
      IssuerKeys.listedSignerOf(token.jws(), issuer);
    } else {
      var unused =
          Stop.unlessAnswered(
              Step.ISSUER, Dependency.ISSUER_KEYS, () -> having(signerIn(issuer), answers));
    }
  }

  private static VerificationKey key(
      String thumbprint, Trust trust, List<String> hooks, Fields answers) throws Stop {
    VerificationKey listed = trust.presenterKeys().get(thumbprint);
    if (listed != null) {
      return listed;
    } else if (trust.presenterJwksUri().isEmpty() && !hooks.contains(PRESENTER_KEYS)) {
      throw KeyDirectory.unknown(thumbprint, "");
    }
    return Stop.unlessAnswered(
        Step.SIGNATURE,
        Dependency.PRESENTER_KEY_DIRECTORY,
        () -> VerificationKey.parse(having(keyIn(trust), answers).string(keyIn(trust))));
  }

  private static StatusCheck.Status status(Call call, List<String> hooks, Fields answers)
      throws Stop {
    if (!hooks.contains(STATUS)) {
      var unused = ListedStatus.prefixOf(call.trustedIssuer());
    }
    String question = statusOf(call, hooks);
    return Stop.unlessAnswered(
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

  private static String statusOf(Call call, List<String> hooks) {
    return hooks.contains(STATUS)
        ? STATUS
        : "status under "
            + call.trustedIssuer().statusUriPrefix().map(URI::toString).orElse("no prefix");
  }

  private static List<String> spelled(Optional<MandateRuling> ruling) {
    return ruling
        .map(
            said -> List.of(said.objection == null ? "permit" : said.objection.code(), said.digest))
        .orElse(List.of());
  }

  private static Optional<MandateRuling> ruling(List<String> spelled) {
    if (spelled.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        switch (spelled.get(0)) {
          case "permit" -> MandateRuling.permit(spelled.get(1));
          case "mandate-pending" -> MandateRuling.pending(spelled.get(1));
          default -> MandateRuling.deny(spelled.get(1));
        });
  }
}
