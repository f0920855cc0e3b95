package dev.boundpermit.decider.refunds;

import static dev.boundpermit.decider.RefundFixture.OPERATOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Approval.State;
import dev.boundpermit.decider.Budget;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Explanation;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.Role;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.store.KillSwitch;
import dev.boundpermit.decider.refunds.ApprovalsModel.Approver;
import dev.boundpermit.decider.refunds.ApprovalsModel.Member;
import dev.boundpermit.decider.refunds.ApprovalsModel.Proposal;
import dev.boundpermit.decider.refunds.DecisionModel.Answer;
import dev.boundpermit.decider.refunds.DecisionModel.Usage;
import dev.boundpermit.decider.refunds.LimitsModel.Counter;
import dev.boundpermit.decider.refunds.RefundRules.Limit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes each step on a real decider and on the model, and compares them. Until the clock steps
 * back, they must agree in everything. From then on the decider may refuse more, but never less.
 */
final class ModelComparison implements AutoCloseable {
  /** What a sequence came to, so that a property can demand that its sequences come to it. */
  enum Reached {
    PERMITTED_BY_SEVERAL,
    GRANT_STOPPED_COUNTING,
    ROLLING_LIMIT_FULL,
    CALENDAR_LIMIT_FULL,
    MONEY_RELEASED,
    COUNTERS_PURGED
  }

  private static final int ROWS_BEFORE_A_PURGE = 1000;

  private static final class Request {
    ActionRequest sent;
    Refund refund;
    Decision first;
    Proposal resumed;
    Instant reportBy;
    Step.Outcome reported;
    boolean released;
  }

  final Set<Reached> reached = EnumSet.noneOf(Reached.class);

  private final LimitsModel limits = new LimitsModel();
  private final ApprovalsModel approvals = new ApprovalsModel();
  private final List<Request> requests = new ArrayList<>();
  private final List<Request> intents = new ArrayList<>();

  /** A principal that is removed stays here, so that it goes on trying. */
  private final Map<String, Principal> principals = new HashMap<>();

  private final Path folder = Files.createTempDirectory("decider");
  private final Decider decider;
  private RefundRules rules;
  private Request lastOverLimit;
  private boolean steppedBack;
  private boolean decidedSinceStepBack = true;

  ModelComparison(RefundRules rules) throws IOException {
    this.rules = rules;
    InstantSource clock = limits::now;
    decider =
        Decider.builder()
            .clock(clock.withZone(ZoneOffset.UTC))
            .policies(PolicySet.parse(rules.yaml()))
            .sqlite(folder.resolve("decider.db"));
    Steps.STAFF.forEach(this::take);
  }

  void run(List<Step> steps) throws IOException {
    for (Step step : steps) {
      List<Proposal> open = approvals.proposals.stream().filter(one -> one.ended == null).toList();
      List<Proposal> granted = open.stream().filter(one -> state(one) == State.GRANTED).toList();
      take(step);
      if (granted.stream().anyMatch(one -> state(one) == State.PENDING)) {
        reached.add(Reached.GRANT_STOPPED_COUNTING);
      }
      if (!steppedBack) {
        open.forEach(
            one ->
                assertThat(decider.approvals().get(one.id).state())
                    .as("approval %d after %s", one.id, step)
                    .isEqualTo(state(one)));
        compareBudgets();
      }
    }
    Path export = folder.resolve("ledger.jsonl");
    decider.ledger().export(export);
    LedgerVerifier verifier = LedgerVerifier.of(List.of());
    assertThat(verifier.verify(decider.ledger()).fault()).isEmpty();
    assertThat(verifier.verify(export).fault()).isEmpty();
  }

  void assertRehearsalAgrees() {
    List<Decision> different = new ArrayList<>();
    assertThat(
            decider
                .versions()
                .rehearse(decider.versions().current(), one -> different.add(one.actual())))
        .isGreaterThanOrEqualTo(requests.size());
    assertThat(different).isEmpty();
  }

  private void take(Step step) {
    if (step instanceof Step.Ask ask) {
      ask(ask.refund(), 0, null);
    } else if (step instanceof Step.Repeat repeat) {
      pick(requests, repeat.back()).ifPresent(this::repeat);
    } else if (step instanceof Step.AskAtReset ask) {
      askAtReset(ask.early());
    } else if (step instanceof Step.Report report) {
      pick(intents, report.back()).ifPresent(intent -> report(intent, report.outcome()));
    } else if (step instanceof Step.Release release) {
      pick(intents, release.back()).ifPresent(this::release);
    } else if (step instanceof Step.Grant grant) {
      proposal(grant.back()).ifPresent(one -> grant(one, grant.by()));
    } else if (step instanceof Step.Approve approve) {
      proposal(approve.back()).ifPresent(one -> approve(one, approve.by()));
    } else if (step instanceof Step.Deny deny) {
      proposal(deny.back()).ifPresent(one -> deny(one, deny.by()));
    } else if (step instanceof Step.Cancel cancel) {
      proposal(cancel.back()).ifPresent(this::cancel);
    } else if (step instanceof Step.Resume resume) {
      proposal(resume.back()).ifPresent(one -> resume(one, resume.difference()));
    } else if (step instanceof Step.SetPrincipal set) {
      setPrincipal(set.name(), set.member());
    } else if (step instanceof Step.RemovePrincipal remove) {
      removePrincipal(remove.name());
    } else if (step instanceof Step.ChangeGrantor change) {
      grantor(change.back()).ifPresent(name -> setPrincipal(name, change.member()));
    } else if (step instanceof Step.ReplaceGrantor replace) {
      grantor(replace.back()).ifPresent(this::replacePrincipal);
    } else if (step instanceof Step.Ratify ratify) {
      ratify(rules.with(ratify.part(), ratify.from()));
    } else if (step instanceof Step.SetZone set) {
      decider.setZone(set.zone(), OPERATOR);
      limits.setZone(set.zone());
    } else if (step instanceof Step.MoveClock move) {
      moveClock(move.by());
    } else {
      assertThat(step).isInstanceOf(Step.Purge.class);
      purge();
    }
  }

  /** Takes the approval that the request cites, and the proposal that this resumes or null. */
  private void ask(Refund refund, long cited, Proposal resumed) {
    Request request = new Request();
    request.refund = refund;
    request.resumed = resumed;
    request.sent = refund.request().approval(cited).build();
    Caller caller = caller(refund.agent());
    List<Explanation> explained = new ArrayList<>();
    if (accepts(
        isAgent(refund.agent()),
        () -> {
          explained.add(decider.explain(caller, request.sent));
          request.first = decider.decide(caller, request.sent);
        })) {
      if (!steppedBack) {
        compare(refund, resumed, explained.get(0).reason(), explained.get(0).budget());
      }
      requests.add(request);
      decided(request, resumed);
    }
  }

  private void decided(Request request, Proposal resumed) {
    Decision decision = request.first;
    Refund refund = request.refund;
    State state = resumed == null ? null : state(resumed);
    decidedSinceStepBack = true;
    if (!steppedBack) {
      compare(refund, resumed, decision.reason(), decision.budget());
    }
    if (decision.kind() == Decision.Kind.PERMITTED) {
      permitted(request, state);
    } else if (decision.approvalId().orElse(0) == decision.id()) {
      assertThat(steppedBack || state != State.PENDING)
          .as("a pending approval keeps its id")
          .isTrue();
      approvals.propose(decision.id(), refund, rules, limits.now());
    } else if (decision.budget().isPresent()) {
      lastOverLimit = request;
      reached.add(
          Usage.of(decision.budget().get()).counter().rolls()
              ? Reached.ROLLING_LIMIT_FULL
              : Reached.CALENDAR_LIMIT_FULL);
    }
    if (state == State.GRANTED) {
      resumed.ended = State.USED;
    }
  }

  /** Checks what must hold however the clock has moved. */
  private void permitted(Request request, State approval) {
    Refund refund = request.refund;
    assertThat(isAgent(refund.agent()) && model().allows(refund.agent()))
        .as("the caller may ask for %s", refund)
        .isTrue();
    if (!rules.entriesFor(refund).isEmpty()) {
      assertThat(approval).as("the approval of %s", refund).isEqualTo(State.GRANTED);
    }
    if (rules.entriesFor(refund).stream().anyMatch(entry -> entry.count() > 1)) {
      reached.add(Reached.PERMITTED_BY_SEVERAL);
    }
    limits.spend(request.first.id(), rules.limits(), refund);
    for (Limit limit : rules.limits()) {
      assertThat(limits.mostUsedInAnyWindow(Counter.of(limit, refund)))
          .as("%s after %s", limit, refund)
          .isLessThanOrEqualTo(DecisionModel.most(limit, refund));
    }
    request.reportBy = limits.now().plus(Duration.ofHours(1));
    intents.add(request);
  }

  private void compare(Refund refund, Proposal resumed, Reason reason, Optional<Budget> budget) {
    Answer expected = model().decide(refund, resumed == null ? null : state(resumed));
    Usage usage = budget.map(Usage::of).orElse(null);
    if (usage != null && expected.exceeded() != null && expected.exceeded().resetsAt() == null) {
      usage = new Usage(usage.counter(), usage.most(), usage.used(), null);
    }
    assertThat(new Answer(reason, usage)).as("the answer to %s", refund).isEqualTo(expected);
  }

  private void compareBudgets() {
    assertThat(decider.budgets().all().budgets().stream().map(Usage::of))
        .containsExactlyInAnyOrderElementsOf(model().allBudgets());
    if (isAgent("agent-1")) {
      assertThat(decider.budgets().of(caller("agent-1")).budgets().stream().map(Usage::of))
          .containsExactlyInAnyOrderElementsOf(model().budgetsOf("agent-1"));
    }
  }

  private void repeat(Request request) {
    if (!isAgent(request.refund.agent())) {
      return;
    }
    Decision again = decider.decide(caller(request.refund.agent()), request.sent);
    assertThat(again.id()).isEqualTo(request.first.id());
    assertThat(again.kind()).isNotEqualTo(Decision.Kind.PERMITTED);
    if (steppedBack) {
      return;
    }
    Decision.Kind expected = request.first.kind();
    if (request.reported != null || request.released) {
      expected =
          request.reported == Step.Outcome.SUCCESS ? Decision.Kind.EXECUTED : Decision.Kind.FAILED;
    } else if (request.resumed != null && request.resumed.ended == State.DENIED) {
      expected = Decision.Kind.DENIED;
    } else if (expected == Decision.Kind.PERMITTED) {
      expected =
          limits.now().isBefore(request.reportBy) ? Decision.Kind.PENDING : Decision.Kind.UNKNOWN;
    }
    assertThat(again.kind()).isEqualTo(expected);
  }

  private void askAtReset(Duration early) {
    if (lastOverLimit != null) {
      Instant at = lastOverLimit.first.budget().orElseThrow().resetsAt().minus(early);
      if (at.isAfter(limits.now())) {
        moveClock(Duration.between(limits.now(), at));
      }
      ask(lastOverLimit.refund, 0, null);
    }
  }

  private void report(Request intent, Step.Outcome outcome) {
    long id = intent.first.id();
    Report report =
        switch (outcome) {
          case SUCCESS -> Report.of(id, Report.Outcome.SUCCESS);
          case FAILURE -> Report.of(id, Report.Outcome.FAILURE);
          case NO_EFFECT -> Report.of(id, Report.Outcome.FAILURE).withNoEffect();
          case NOT_ATTEMPTED -> Report.of(id, Report.Outcome.NOT_ATTEMPTED);
        };
    String agent = intent.refund.agent();
    if (accepts(
        isAgent(agent)
            && intent.reported == null
            && !intent.released
            && limits.now().isBefore(intent.reportBy),
        () -> decider.report(caller(agent), report))) {
      intent.reported = outcome;
      if (outcome == Step.Outcome.NO_EFFECT || outcome == Step.Outcome.NOT_ATTEMPTED) {
        released(intent);
      }
    }
  }

  private void release(Request intent) {
    if (accepts(
        !intent.released && intent.reported != Step.Outcome.SUCCESS,
        () -> decider.release(intent.first.id(), OPERATOR, false))) {
      released(intent);
    }
  }

  private void released(Request intent) {
    intent.released = true;
    limits.release(intent.first.id());
    reached.add(Reached.MONEY_RELEASED);
  }

  private void grant(Proposal proposal, Approver by) {
    if (accepts(
        approvals.acceptsGrant(by, proposal, rules),
        () -> decider.approvals().grant(proposal.id, actor(by), ""))) {
      proposal.grants.add(by.counted());
    }
  }

  private void approve(Proposal proposal, Approver by) {
    Request request = new Request();
    request.refund = proposal.refund;
    if (accepts(
        approvals.acceptsGrant(by, proposal, rules),
        () -> request.first = decider.approvals().approve(proposal.id, actor(by), ""))) {
      proposal.grants.add(by.counted());
      decided(request, proposal);
    }
  }

  private void deny(Proposal proposal, Approver by) {
    if (accepts(
        proposal.ended == null && approvals.mayAnswer(by),
        () -> decider.approvals().deny(proposal.id, actor(by), ""))) {
      proposal.ended = State.DENIED;
    }
  }

  private void cancel(Proposal proposal) {
    String agent = proposal.refund.agent();
    if (accepts(
        proposal.ended == null && isAgent(agent),
        () -> decider.approvals().cancel(caller(agent), proposal.id))) {
      proposal.ended = State.CANCELLED;
    }
  }

  private void resume(Proposal proposal, Step.Difference difference) {
    Refund was = proposal.refund;
    String otherAgent = was.agent().equals("agent-1") ? "agent-2" : "agent-1";
    ask(
        new Refund(
            difference == Step.Difference.AGENT ? otherAgent : was.agent(),
            was.customer(),
            was.spelling(),
            difference == Step.Difference.AMOUNT ? was.amount().add(was.amount()) : was.amount(),
            was.currency()),
        proposal.id,
        difference == Step.Difference.NONE ? proposal : null);
  }

  private void setPrincipal(String name, Member member) {
    Principal.Settings settings = Principal.Settings.of(member.role()).inGroups(member.groups());
    Member before = approvals.members.get(name);
    if (before == null) {
      String key = decider.principals().add(name, settings, OPERATOR);
      principals.put(name, decider.principals().authenticate(key).orElseThrow());
    } else if (!before.equals(member)) {
      decider.principals().change(name, settings, OPERATOR);
    }
    approvals.set(name, member);
  }

  private void removePrincipal(String name) {
    if (accepts(
        approvals.members.containsKey(name), () -> decider.principals().remove(name, OPERATOR))) {
      approvals.remove(name);
    }
  }

  private void replacePrincipal(String name) {
    Member member = approvals.members.get(name);
    removePrincipal(name);
    setPrincipal(name, member);
  }

  private void ratify(RefundRules next) {
    PolicySet policies = PolicySet.parse(next.yaml());
    if (!policies.version().equals(decider.versions().current().version())) {
      decider.versions().ratify(policies, OPERATOR);
    }
    rules = next;
  }

  private void moveClock(Duration by) {
    if (by.isNegative()) {
      if (decidedSinceStepBack) {
        limits.keepCountingToday();
      }
      steppedBack = true;
      decidedSinceStepBack = false;
    }
    limits.moveClock(by);
    approvals.expire(limits.now());
    // The decider knows of a time only if some call has read the clock.
    var unused = decider.zone();
  }

  private void purge() {
    DeciderFixture.storeOf(decider)
        .write(
            transaction -> {
              for (int i = 0; i <= ROWS_BEFORE_A_PURGE; i++) {
                KillSwitch.set(
                    transaction, transaction.killSwitch(), ActorIdentity.named("operator"), null);
              }
              return true;
            });
    long before = storedCounters();
    decider.settleOverdue();
    if (storedCounters() < before) {
      reached.add(Reached.COUNTERS_PURGED);
    }
  }

  private long storedCounters() {
    return DeciderFixture.storeOf(decider)
        .read(
            transaction ->
                transaction
                    .sql()
                    .first("SELECT count(*) FROM boundpermit_limit_counter", row -> row.getLong(1)))
        .orElseThrow();
  }

  /** Makes a call, compares with the model whether it is accepted, and returns whether it was. */
  private boolean accepts(boolean expected, Runnable call) {
    try {
      call.run();
    } catch (DeciderException refused) {
      assertThat(refused.kind())
          .as(refused.getMessage())
          .isNotEqualTo(DeciderException.Kind.UNAVAILABLE);
      assertThat(expected && !steppedBack)
          .as("wrongly refused: %s", refused.getMessage())
          .isFalse();
      return false;
    }
    assertThat(expected).as("the model accepts this call too").isTrue();
    return true;
  }

  private DecisionModel model() {
    return new DecisionModel(rules, limits, approvals);
  }

  private State state(Proposal proposal) {
    return approvals.state(proposal, rules);
  }

  private boolean isAgent(String name) {
    return approvals.has(name, Role.DECIDE);
  }

  private Caller caller(String name) {
    return principals.get(name).caller();
  }

  private Actor actor(Approver by) {
    return switch (by.kind()) {
      case NAMED -> Actor.named(by.name());
      case ADMIN_KEY -> Actor.adminKey(by.name());
      case PRINCIPAL -> principals.get(by.name()).actor();
    };
  }

  /** An even number picks among the open proposals with the most grants, to reach quorums. */
  private Optional<Proposal> proposal(int back) {
    List<Proposal> order = new ArrayList<>(approvals.proposals);
    if (back % 2 == 0) {
      order.sort(Comparator.comparingInt(one -> one.ended == null ? one.grants.size() : -1));
    }
    return pick(order, back / 2);
  }

  private Optional<String> grantor(int back) {
    return proposal(back).stream()
        .flatMap(proposal -> proposal.grants.stream())
        .filter(by -> by.kind() == Actor.Kind.PRINCIPAL)
        .map(Approver::name)
        .min(String::compareTo);
  }

  private static <T> Optional<T> pick(List<T> all, int back) {
    return all.isEmpty()
        ? Optional.empty()
        : Optional.of(all.get(all.size() - 1 - back % all.size()));
  }

  @Override
  public void close() throws IOException {
    decider.close();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    Files.delete(folder);
  }
}
