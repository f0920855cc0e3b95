package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Explanation;
import dev.boundpermit.decider.LedgerEntry;
import dev.boundpermit.decider.PastDecision;
import dev.boundpermit.decider.Proofs;
import dev.boundpermit.decider.proof.DecisionStory;
import dev.boundpermit.decider.proof.ProofCheck;
import dev.boundpermit.decider.proof.ProofReport;
import dev.boundpermit.decider.proof.ProofVerifier;
import dev.boundpermit.server.page.ReceiptPage;
import dev.boundpermit.server.studio.store.DecisionIndex;
import dev.boundpermit.server.studio.store.IndexedDecision;
import dev.boundpermit.server.studio.web.Field;
import dev.boundpermit.server.studio.web.Notice;
import dev.boundpermit.server.studio.web.Problem;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One decision: why it went so, its story, its evidence, and the release of its money.
 *
 * @param keys the public keys that evidence is checked against
 */
public record DecisionPages(Decider decider, History history, List<VerificationKey> keys) {
  public List<Route> routes() {
    return List.of(
        Route.get("/decisions/{id}", Route.AUDITORS, this::decision),
        Route.get("/decisions/{id}/receipt", Route.AUDITORS, this::receipt),
        Route.get(
            "/decisions/{id}/evidence",
            Route.AUDITORS,
            visit ->
                Reply.download(
                    "evidence-" + visit.id() + ".json", "application/json", evidence(visit))),
        Route.post("/decisions/{id}/release", Route.ADMINS, this::release));
  }

  private String evidence(Visit visit) {
    return decider
        .proofs()
        .evidence(
            visit.id(),
            visit.value("policies").equals("all")
                ? Proofs.Disclosure.ALL_POLICIES
                : Proofs.Disclosure.OWN_RULE);
  }

  private ProofReport checked(Visit visit) {
    return ReceiptPage.checked(() -> evidence(visit), ProofVerifier.of(keys));
  }

  private Reply receipt(Visit visit) {
    return new Reply.Document(
        Map.of(
            "Content-Type",
            "text/html; charset=utf-8",
            "Content-Security-Policy",
            ReceiptPage.POLICY + "; frame-ancestors 'none'"),
        ReceiptPage.of(checked(visit)));
  }

  private Reply.Page decision(Visit visit) {
    var unusedLag = history.refresh();
    PastDecision past =
        decider
            .ledger()
            .entry(visit.id())
            .flatMap(LedgerEntry::decision)
            .orElseThrow(() -> new Problem(404, "There is no decision " + visit.id() + '.'));
    ProofReport report = checked(visit);
    Decision answer = past.answer();
    IndexedDecision.Outcome outcome =
        history.index().find(answer.id()).map(IndexedDecision::outcome).orElse(null);
    Map<String, String> versions = new LinkedHashMap<>();
    VersionPages.newestFirst(decider)
        .forEach(receipt -> versions.putIfAbsent(receipt.version(), VersionPages.label(receipt)));
    boolean hasVersion = versions.remove(answer.policyVersion()) != null;
    String other = visit.value("under");
    return Reply.page(
        "decisions",
        "Decision " + answer.id(),
        "decision",
        "id",
        answer.id(),
        "at",
        Shown.time(past.at()),
        "caller",
        past.caller(),
        "type",
        past.actionType(),
        "cost",
        Shown.amount(past.cost().orElse(null)),
        "verdict",
        Shown.verdict(answer.kind()),
        "outcome",
        outcome == null ? "" : Shown.outcome(outcome),
        "reason",
        answer.reason().inWords(),
        "detail",
        Shown.sentence(answer.detail()),
        "proposal",
        answer.approvalId().isPresent() ? answer.approvalId().getAsLong() : null,
        "isWhole",
        past.request().isPresent(),
        "parameters",
        past.request().map(request -> Parameters.of(request.params())).orElse(List.of()),
        "version",
        hasVersion ? answer.policyVersion() : null,
        "shortVersion",
        DecisionIndex.shortVersion(answer.policyVersion()),
        "steps",
        hasVersion ? steps(past) : List.of(),
        "proof",
        VersionPages.assurance(report.state()),
        "failures",
        report.story().isPresent()
            ? List.of()
            : report.checks().stream().map(ProofCheck::detail).toList(),
        "strangers",
        report.checks().stream()
            .filter(check -> check.name().equals("signer"))
            .map(ProofCheck::detail)
            .toList(),
        "isAwaited",
        outcome == IndexedDecision.Outcome.AWAITED,
        "story",
        report.story().stream()
            .flatMap(story -> story.steps().stream())
            .filter(step -> step.at() != null)
            .map(DecisionPages::step)
            .toList(),
        "under",
        versions.isEmpty() || past.request().isEmpty()
            ? null
            : Field.select("under", "Version", visit.values(), versions),
        "replay",
        other.isEmpty()
            ? null
            : decider
                .versions()
                .replay(past, decider.versions().get(other))
                .map(Shown::explanation)
                .orElse(null),
        "mayRelease",
        visit.has(Route.ADMINS)
            && outcome != null
            && outcome != IndexedDecision.Outcome.SUCCEEDED
            && outcome != IndexedDecision.Outcome.RELEASED,
        "checked",
        Field.of(
            "checkbox",
            "checked",
            "I have found out from the recipient that this action had no effect",
            visit.values()));
  }

  /**
   * Returns the checks that it passed, unless the row has too little to reach its own answer again.
   */
  private List<String> steps(PastDecision past) {
    return decider
        .versions()
        .replay(past, decider.versions().get(past.answer().policyVersion()))
        .filter(explained -> explained.reason() == past.answer().reason())
        .stream()
        .flatMap(explained -> explained.steps().stream())
        .map(Explanation.Step::seen)
        .map(Shown::sentence)
        .toList();
  }

  private static Map<String, @Nullable Object> step(DecisionStory.Step step) {
    return members(
        "title", step.title(), "at", Shown.time(requireNonNull(step.at())), "facts", step.facts());
  }

  private Reply release(Visit visit) {
    if (visit.value("checked").isEmpty()) {
      return decision(visit)
          .withProblem(
              422,
              "Nothing is released. First find out whether the action had an effect, and tick the box.");
    }
    try {
      decider.release(visit.id(), visit.person().actor(), false);
      return Reply.redirect("/decisions/" + visit.id(), Notice.RECORDED);
    } catch (DeciderException e) {
      return decision(visit).withRefusal("The money stays counted.", e);
    }
  }
}
