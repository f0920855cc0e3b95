package dev.boundpermit.cli.cases;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.CallerPolicies;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Explanation;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.Report;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs one case on a decider of its own, and stops at the first step that fails. */
public final class CaseRunner {
  /** In the text of a repeated step's parameters, this stands for the number of the repetition. */
  private static final Pattern NUMBER = Pattern.compile("\\$n\\b");

  /** A request of the case, and what has become of it. */
  private static final class Asked {
    final ActionRequest.Builder request;
    OptionalLong approval = OptionalLong.empty();
    OptionalLong intent = OptionalLong.empty();

    Asked(ActionRequest.Builder request) {
      this.request = request;
    }
  }

  /**
   * What a call gave.
   *
   * @param note what else a reader should know, or nothing
   */
  private record Seen(Expectation facts, String note, @Nullable Explanation explanation) {
    static Seen of(String result, String note) {
      return new Seen(Expectation.only(result), note, null);
    }
  }

  private final Decider decider;
  private final String thumbprint = SigningKey.generate().verificationKey().thumbprint();
  private final Map<String, Asked> byLabel = new HashMap<>();

  private CaseRunner(Decider decider) {
    this.decider = decider;
  }

  public static Optional<CaseFailure> run(PolicySet policies, CasesFile file, CasesFile.Case one)
      throws IOException {
    AtomicReference<Instant> now = new AtomicReference<>(file.start());
    InstantSource clock = now::get;
    try (TemporaryDecider temporary =
        new TemporaryDecider(
            policies, file.zone(), clock.withZone(file.zone()), file.principals())) {
      CaseRunner runner = new CaseRunner(temporary.decider());
      for (CasesFile.Step step : one.steps()) {
        for (int n = 1; n <= step.repeat(); n++) {
          Instant at = step.first().plus(step.between().multipliedBy(n - 1L));
          now.set(at);
          Seen seen = runner.attempt(step, n);
          boolean isMisspelled =
              seen.facts().reason() == Reason.DEFAULT_DENY && step.expected().reason() == null;
          if (isMisspelled || !step.expected().isMetBy(seen.facts())) {
            return Optional.of(
                new CaseFailure(
                    step.line(),
                    n,
                    step.repeat(),
                    at.atZone(file.zone()).toOffsetDateTime(),
                    step.expected().inWords(),
                    seen.facts().inWords()
                        + seen.note()
                        + (isMisspelled
                            ? "; correct the action type, or expect the reason default_deny"
                            : ""),
                    seen.explanation()));
          }
        }
      }
      return Optional.empty();
    }
  }

  private Seen attempt(CasesFile.Step step, int n) {
    try {
      return call(step.call(), step.repeat() > 1 ? Integer.toString(n) : null);
    } catch (DeciderException e) {
      if (e.kind() == DeciderException.Kind.UNAVAILABLE) {
        throw e;
      }
      return Seen.of(Expectation.REFUSED, ": " + e.getMessage());
    } catch (FormatException e) {
      return Seen.of("an invalid request", ": " + e.getMessage());
    }
  }

  private Seen call(CasesFile.Call call, @Nullable String number) {
    if (call instanceof CasesFile.Decide decide) {
      Asked asked = new Asked(request(decide, number));
      byLabel.put(StepReader.LAST, asked);
      if (decide.label() != null) {
        byLabel.put(decide.label(), asked);
      }
      return decide(decide.by(), asked);
    } else if (call instanceof CasesFile.Resume resume) {
      Asked asked = asked(resume.request());
      return withApproval(
          asked,
          id -> {
            asked.request.approval(id);
            return decide(resume.by(), asked);
          });
    } else if (call instanceof CasesFile.Answer answer) {
      return withApproval(asked(answer.request()), id -> answer(answer, id));
    } else if (call instanceof CasesFile.Cancel cancel) {
      return withApproval(
          asked(cancel.request()),
          id -> {
            decider.approvals().cancel(principal(cancel.by()).caller(), id);
            return state(id);
          });
    }
    return report((CasesFile.Outcome) call);
  }

  private ActionRequest.Builder request(CasesFile.Decide decide, @Nullable String number) {
    ActionRequest.Builder request =
        ActionRequest.builder(decide.type())
            .params(number == null ? decide.params() : numbered(decide.params(), number))
            .presenterThumbprint(thumbprint);
    Optional<CallerPolicies.Entry> policy =
        decider.policiesFor(principal(decide.by()).caller()).find(decide.type());
    Optional.ofNullable(decide.audience())
        .or(() -> policy.flatMap(CallerPolicies.Entry::audience))
        .ifPresent(request::audience);
    Optional.ofNullable(decide.toolDigest())
        .or(() -> policy.flatMap(CallerPolicies.Entry::toolDigest))
        .ifPresent(request::toolDigest);
    return request;
  }

  private Seen decide(String by, Asked asked) {
    Caller caller = principal(by).caller();
    ActionRequest request = asked.request.build();
    Explanation explanation = decider.explain(caller, request);
    Decision decision = decider.decide(caller, request);
    List<Approval.Need> needs = List.of();
    if (decision.kind() == Decision.Kind.PERMITTED) {
      asked.intent = OptionalLong.of(decision.id());
    } else if (decision.kind() == Decision.Kind.PROPOSED) {
      long id = decision.approvalId().orElseThrow();
      needs = decider.approvals().get(id).needs();
      asked.approval = OptionalLong.of(id);
    }
    return new Seen(Expectation.of(decision, needs), "", explanation);
  }

  private Seen answer(CasesFile.Answer answer, long id) {
    if (answer.grants()) {
      decider.approvals().grant(id, principal(answer.by()).actor(), "");
    } else {
      decider.approvals().deny(id, principal(answer.by()).actor(), "");
    }
    return state(id);
  }

  private Seen state(long id) {
    Approval approval = decider.approvals().get(id);
    return Seen.of(
        approval.state().code(),
        approval.needs().stream()
            .map(
                need ->
                    "; "
                        + need.granted()
                        + " of "
                        + need.count()
                        + need.from().map(" from "::concat).orElse("")
                        + " granted")
            .collect(Collectors.joining()));
  }

  private Seen report(CasesFile.Outcome outcome) {
    OptionalLong intent = asked(outcome.request()).intent;
    if (intent.isEmpty()) {
      return Seen.of("nothing to report", ", because that request was not permitted");
    }
    Report report = Report.of(intent.getAsLong(), outcome.outcome());
    return Seen.of(
        decider
            .report(
                principal(outcome.by()).caller(),
                outcome.noEffect() ? report.withNoEffect() : report)
            .kind()
            .code(),
        "");
  }

  private static Seen withApproval(Asked asked, LongFunction<Seen> call) {
    return asked.approval.isEmpty()
        ? Seen.of("no approval", ", because that request was not proposed")
        : call.apply(asked.approval.getAsLong());
  }

  private Asked asked(String label) {
    return requireNonNull(byLabel.get(label));
  }

  private Principal principal(String name) {
    return decider.principals().find(name).orElseThrow();
  }

  private static Map<String, @Nullable Object> numbered(
      Map<String, @Nullable Object> params, String number) {
    return StrictJson.object(
        NUMBER.matcher(JsonWriter.compact(params)).replaceAll(number), JsonLimits.DEFAULT);
  }
}
