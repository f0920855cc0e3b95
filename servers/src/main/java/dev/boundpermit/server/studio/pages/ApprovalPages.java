package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerEntry;
import dev.boundpermit.decider.PastDecision;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.server.studio.store.DecisionIndex;
import dev.boundpermit.server.studio.web.Field;
import dev.boundpermit.server.studio.web.Notice;
import dev.boundpermit.server.studio.web.Problem;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The inbox, and each proposal with its answer. */
public record ApprovalPages(Decider decider, History history) {
  private static final int PAGE = 50;
  private static final int RECENT = 8;

  /** An agent chooses how large its proposals are, so few are read to find the recent ones. */
  private static final int MOST_LOOKED_UP = 2 * RECENT;

  private static final int PARAMETERS_IN_A_LINE = 4;

  public List<Route> routes() {
    return List.of(
        Route.get("/approvals", Route.PEOPLE, this::inbox),
        Route.get("/approvals/{id}", Route.PEOPLE, visit -> proposal(visit, Map.of())),
        Route.post("/approvals/{id}", Route.APPROVERS, this::answer));
  }

  private Reply inbox(Visit visit) {
    var unusedLag = history.refresh();
    long before = visit.number("before", Long.MAX_VALUE);
    List<Approval> shown = decider.approvals().pendingBefore(before, PAGE);
    // The decider ends a page early if its proposals are large.
    boolean hasMore =
        !shown.isEmpty()
            && !decider.approvals().pendingBefore(shown.get(shown.size() - 1).id(), 1).isEmpty();
    List<Map<String, @Nullable Object>> ended =
        history
            .index()
            .latest(
                Map.of(DecisionIndex.Column.VERDICT, Decision.Kind.PROPOSED.name()), before, PAGE)
            .stream()
            .filter(proposed -> shown.stream().noneMatch(open -> open.id() == proposed.id()))
            .limit(MOST_LOOKED_UP)
            .map(proposed -> Map.entry(proposed.id(), decider.approvals().get(proposed.id())))
            .filter(
                found ->
                    found.getValue().id() == found.getKey()
                        && found.getValue().state() != Approval.State.PENDING)
            .limit(RECENT)
            .map(found -> summary(found.getValue(), visit))
            .toList();
    return Reply.page(
        "approvals",
        "Approvals",
        "inbox",
        "pending",
        shown.stream().map(approval -> summary(approval, visit)).toList(),
        "older",
        hasMore ? shown.get(shown.size() - 1).id() : null,
        "hasEnded",
        !ended.isEmpty(),
        "ended",
        ended);
  }

  private PastDecision asked(Approval approval) {
    return decider.ledger().entry(approval.id()).flatMap(LedgerEntry::decision).orElseThrow();
  }

  private Map<String, @Nullable Object> summary(Approval approval, Visit visit) {
    PastDecision asked = asked(approval);
    boolean isOpen =
        approval.state() == Approval.State.PENDING || approval.state() == Approval.State.GRANTED;
    List<Parameters.Line> lines = Parameters.of(approval.request().params());
    return members(
        "id", approval.id(),
        "proposer", approval.proposer(),
        "type", asked.actionType(),
        "cost", Shown.amount(asked.cost().orElse(null)),
        "asked", Shown.time(asked.at()),
        "expires", isOpen ? Shown.time(approval.expiresAt()) : null,
        "state", Shown.state(approval.state()),
        "firstParameters",
            lines.stream()
                .limit(PARAMETERS_IN_A_LINE)
                .map(line -> Text.shorten(line.name() + ": " + line.value()))
                .toList(),
        "wasPermitted", isOpen && !history.index().permittedLike(asked, 1).isEmpty(),
        "hasMoreParameters", lines.size() > PARAMETERS_IN_A_LINE,
        "needs", approval.state() != Approval.State.PENDING ? "" : needs(approval),
        "whyNotYou", approval.state() == Approval.State.PENDING ? whyNotYou(approval, visit) : "");
  }

  private static String needs(Approval approval) {
    return approval.needs().isEmpty()
        ? "1 approver"
        : approval.needs().stream()
            .filter(need -> approval.needs().stream().noneMatch(other -> includes(other, need)))
            .map(
                need ->
                    Shown.count(need.count(), "approver")
                        + need.from().map(group -> " from " + group).orElse("")
                        + (need.granted() == 0 ? "" : " (it has " + need.granted() + ')'))
            .collect(Collectors.joining(", and "));
  }

  /** One grant counts toward every need that it fits, so to name both would overstate them. */
  private static boolean includes(Approval.Need larger, Approval.Need smaller) {
    return !larger.equals(smaller)
        && larger.count() >= smaller.count()
        && (smaller.from().isEmpty() || smaller.from().equals(larger.from()));
  }

  /** Only a hint. The decider makes the check that counts. */
  private static String whyNotYou(Approval approval, Visit visit) {
    Principal me = visit.person();
    if (!visit.has(Route.APPROVERS)) {
      return "Your role only reads.";
    } else if (approval.answers().stream()
        .anyMatch(
            answer ->
                answer.granted()
                    && !answer.hasLapsed()
                    && answer.byKind() == Actor.Kind.PRINCIPAL
                    && answer.by().equals(me.name()))) {
      return "You have granted this.";
    }
    boolean fits =
        approval.needs().isEmpty()
            || approval.needs().stream()
                .anyMatch(need -> need.from().map(me.groups()::contains).orElse(true));
    return fits ? "" : "You are not in a group that can grant this.";
  }

  private Reply.Page proposal(Visit visit, Map<String, String> errors) {
    String lag = history.refresh();
    Approval approval = decider.approvals().get(visit.id());
    PastDecision asked = asked(approval);
    boolean isPending = approval.state() == Approval.State.PENDING;
    boolean isOpen = isPending || approval.state() == Approval.State.GRANTED;
    long use = approval.usedBy().map(Decision::id).orElse(0L);
    List<Map<String, @Nullable Object>> equal =
        history.index().permittedLike(asked, 5).stream()
            .filter(earlier -> isOpen)
            .map(Shown::decision)
            .toList();
    List<BudgetBar> budgets =
        isOpen
            ? decider.budgets().takenBy(approval).stream().map(BudgetBar::taking).toList()
            : List.of();
    Map<String, @Nullable Object> model = summary(approval, visit);
    model.putAll(
        members(
            "lag",
                isOpen && !lag.isEmpty()
                    ? "The Studio is still reading the ledger, so it cannot tell yet whether this action was permitted before."
                    : "",
            "reason", approval.reason().inWords(),
            "detail", Shown.sentence(approval.detail()),
            "recipient", asked.audience().orElse(""),
            "rationale", approval.rationale(),
            "parameters", Parameters.of(approval.request().params()),
            "hasEqual", !equal.isEmpty(),
            "equal", equal,
            "earlier",
                approval
                    .earlier()
                    .map(
                        earlier ->
                            members("id", earlier.id(), "state", Shown.state(earlier.state())))
                    .orElse(null),
            "hasBudgets", !budgets.isEmpty(),
            "budgets", budgets,
            "answers", approval.answers().stream().map(ApprovalPages::answer).toList(),
            "use", use == 0 ? null : history.index().find(use).map(Shown::decision).orElse(null),
            "hasForm", visit.has(Route.APPROVERS) && (isOpen || !visit.value("comment").isEmpty()),
            "mayGrant", isPending && whyNotYou(approval, visit).isEmpty(),
            "denial", !isOpen ? "" : isPending ? "Deny" : "Take the grant back",
            "comment",
                Field.of("textarea", "comment", "Comment", visit.values())
                    .hint("Optional. It goes into the ledger, and the agent can read it.")
                    .errors(errors)));
    return new Reply.Page(200, "approvals", "Proposal " + approval.id(), "proposal", model, null);
  }

  private static Map<String, @Nullable Object> answer(Approval.Answer answer) {
    return members(
        "by", Shown.who(answer.by(), answer.byKind()),
        "at", Shown.time(answer.at()),
        "comment", answer.comment().orElse("").lines().toList(),
        "state",
            answer.granted()
                ? new Shown.Badge(
                    answer.hasLapsed() ? "Grant no longer counts" : "Granted",
                    answer.hasLapsed() ? "plain" : "good")
                : new Shown.Badge("Denied", "bad"));
  }

  private Reply answer(Visit visit) {
    Actor me = visit.person().actor();
    try {
      switch (visit.value("answer")) {
        case "grant" -> decider.approvals().grant(visit.id(), me, visit.value("comment"));
        case "deny" -> decider.approvals().deny(visit.id(), me, visit.value("comment"));
        default -> throw new Problem(400, "An answer is grant or deny.");
      }
      return Reply.redirect("/approvals/" + visit.id(), Notice.ANSWERED);
    } catch (FormatException e) {
      return proposal(visit, Map.of("comment", Problem.sentence(e.getMessage())))
          .withProblem(422, "Your answer is not recorded.");
    } catch (DeciderException e) {
      return proposal(visit, Map.of()).withRefusal("Your answer is not recorded.", e);
    }
  }
}
