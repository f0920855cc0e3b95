package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.ChangeRequest;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Receipt;
import dev.boundpermit.server.studio.edit.DraftMerge;
import dev.boundpermit.server.studio.store.Draft;
import dev.boundpermit.server.studio.store.Drafts;
import dev.boundpermit.server.studio.web.Notice;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The review of a draft, and its ratification. The form names the two versions that the page
 * showed, and nothing is ratified unless they are still the draft's and the one in force.
 */
public record RatifyPages(Decider decider, Drafts drafts, DraftLookup lookup) {
  private static final String NOTHING = "Nothing is ratified.";

  public List<Route> routes() {
    return List.of(
        Route.get(
            "/drafts/{id}/ratify",
            Route.AUDITORS,
            visit -> review(lookup.latest(visit), List.of())),
        Route.post("/drafts/{id}/ratify", Route.ADMINS, this::ratify),
        Route.post("/drafts/{id}/merge", Route.ADMINS, this::merge));
  }

  /**
   * @param moved what has changed since the person last read this page
   */
  private Reply.Page review(Draft draft, List<Map<String, @Nullable Object>> moved) {
    PolicyCheck check = PolicyCheck.of(draft.yaml());
    PolicySet policies = check.policies().orElse(null);
    if (policies == null) {
      return DraftLookup.page(draft, "/ratify", "refused");
    }
    PolicySet inForce = decider.versions().current();
    List<String> warnings =
        Stream.concat(check.warnings().stream(), decider.principals().shortfalls(policies).stream())
            .toList();
    return DraftLookup.page(
        draft,
        "/ratify",
        "ratify",
        "version",
        policies.version(),
        "replaces",
        inForce.version(),
        "moved",
        moved,
        "behind",
        draft.base().equals(inForce.version()) || policies.equals(inForce)
            ? null
            : members("sentences", inForce.changesFrom(lookup.base(draft))),
        "changes",
        RuleChanges.between(inForce, policies),
        "hasWarnings",
        !warnings.isEmpty(),
        "warnings",
        warnings,
        "backtest",
        BacktestResult.of(draft)
            .filter(
                result -> result.failure().isEmpty() && result.version().equals(policies.version()))
            .map(result -> result.shown(policies))
            .orElse(null),
        "dropsSecondAdmin",
        inForce.needsSecondAdmin() && !policies.needsSecondAdmin(),
        "needsSecondAdmin",
        inForce.needsSecondAdmin(),
        "askedBy",
        decider.changeRequests().stream()
            .filter(request -> request.description().endsWith(policies.version()))
            .map(ChangeRequest::by)
            .toList());
  }

  private Reply ratify(Visit visit) {
    Draft draft = lookup.latest(visit);
    PolicySet policies = PolicyCheck.of(draft.yaml()).policies().orElse(null);
    if (policies == null) {
      return review(draft, List.of())
          .withProblem(
              409, NOTHING + ' ' + draft.savedBy() + " has changed the draft since you read it.");
    }
    if (policies.version().equals(visit.value("version"))) {
      try {
        Receipt receipt =
            decider.versions().ratify(policies, visit.person().actor(), visit.value("replaces"));
        drafts.saveSource(policies.version(), draft.yaml());
        drafts.delete(draft.id(), draft.revision());
        return Reply.redirect("/versions/" + receipt.id(), Notice.RECORDED);
      } catch (DeciderException e) {
        if (e.kind() == DeciderException.Kind.AWAITS_SECOND_ADMIN) {
          return Reply.redirect("/drafts/" + draft.id() + "/ratify", Notice.AWAITS_SECOND_ADMIN);
        } else if (decider.versions().current().version().equals(visit.value("replaces"))) {
          return review(draft, List.of()).withRefusal(NOTHING, e);
        }
      }
    }
    return review(draft, moved(draft, policies, visit))
        .withProblem(
            409, NOTHING + " What you read is no longer what would happen. Read this page again.");
  }

  private List<Map<String, @Nullable Object>> moved(Draft draft, PolicySet policies, Visit visit) {
    List<Map<String, @Nullable Object>> moved = new ArrayList<>();
    if (!policies.version().equals(visit.value("version"))) {
      Optional<PolicySet> read =
          drafts
              .revision(draft.id(), visit.number("revision", 0))
              .flatMap(old -> PolicyCheck.of(old.yaml()).policies());
      moved.add(
          members(
              "title",
              draft.savedBy() + " has changed the draft since you read it",
              "sentences",
              read.map(policies::changesFrom).orElse(List.of())));
    }
    PolicySet inForce = decider.versions().current();
    if (!inForce.version().equals(visit.value("replaces"))) {
      moved.add(
          members(
              "title",
              "Another version has been ratified since you read it",
              "sentences",
              inForce.changesFrom(lookup.version(visit.value("replaces")))));
    }
    return moved;
  }

  private Reply merge(Visit visit) {
    Draft draft = lookup.latest(visit);
    var unusedCheck = DraftLookup.valid(draft);
    PolicySet inForce = decider.versions().current();
    String cause;
    try {
      DraftMerge merge = new DraftMerge(draft.yaml(), lookup.base(draft), inForce);
      List<String> refusals = PolicyCheck.of(merge.yaml()).refusals();
      if (refusals.isEmpty()
          && drafts.save(draft, inForce.version(), merge.yaml(), visit.person().name())) {
        return Reply.redirect(
            "/drafts/" + draft.id() + "/ratify",
            merge.isWhole() ? Notice.MERGED : Notice.PARTLY_MERGED);
      }
      cause =
          refusals.isEmpty()
              ? "someone saved it at the same moment"
              : "the loader would refuse the result: " + refusals.get(0);
    } catch (FormatException e) {
      cause = String.valueOf(e.getMessage());
    }
    return review(draft, List.of())
        .withProblem(409, "The draft is as it was, because " + cause + '.');
  }
}
