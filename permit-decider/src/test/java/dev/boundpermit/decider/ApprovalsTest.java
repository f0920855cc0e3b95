package dev.boundpermit.decider;

import static dev.boundpermit.decider.DeciderException.Kind.CONFLICT;
import static dev.boundpermit.decider.DeciderException.Kind.NOT_FOUND;
import static dev.boundpermit.decider.DeciderFixture.refuses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import dev.boundpermit.decider.Approval.State;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ApprovalsTest {
  private static final Duration LONG = Duration.ofMinutes(1);

  @AutoClose
  private final DeciderFixture fixture = new DeciderFixture(DeciderFixture.NEEDING_APPROVAL);

  private final Approvals approvals = fixture.decider.approvals();
  private final UUID requestId = UUID.randomUUID();
  private final long id = fixture.decide(fixture.request(40).id(requestId)).id();

  @AfterEach
  void theTablesAgreeWithTheLedger() {
    fixture.assertConsistent();
  }

  @Test
  void aRestoreEndsEveryOpenApprovalAndStopsAllActions() {
    approvals.grant(id, "admin");
    long pending = fixture.pay(41).id();
    assertThat(fixture.decider.markRestored("admin")).isEqualTo(2);
    assertThat(fixture.decider.killSwitch()).isTrue();
    assertThat(approvals.get(id).state()).isEqualTo(Approval.State.DENIED);
    assertThat(approvals.get(pending).state()).isEqualTo(Approval.State.DENIED);
  }

  @Test
  void aReferenceToTheApprovalOfAnotherActionIsExplained() {
    assertThat(fixture.decide(fixture.request(41).approval(id)).detail())
        .contains("approval_ref names no approval of this caller for this action");
  }

  private Decision resume() {
    return fixture.decide(fixture.request(40).approval(id));
  }

  private void bringTo(State state) {
    switch (state) {
      case PENDING -> {}
      case GRANTED -> approvals.grant(id, "ada");
      case DENIED -> approvals.deny(id, "ada");
      case EXPIRED -> fixture.now = fixture.now.plusSeconds(3600);
      case CANCELLED -> approvals.cancel(DeciderFixture.AGENT, id);
      case USED -> fixture.report(approvals.approve(id, "ada"), Report.Outcome.SUCCESS);
    }
  }

  @Test
  void resumingAPendingProposalOpensNoOtherAndIsPermittedOnce() {
    List<Decision> resumed = List.of(resume(), resume(), resume());
    assertThat(resumed)
        .allSatisfy(
            decision -> {
              assertThat(decision.reason()).isEqualTo(Reason.TIER_CONFIRM);
              assertThat(decision.approvalId()).hasValue(id);
            });
    assertThat(approvals.pending()).extracting(Approval::id).containsExactly(id);
    approvals.grant(resumed.get(0).id(), "ada");
    refuses(CONFLICT, "it is granted", () -> approvals.grant(resumed.get(1).id(), "ada"));
    assertThat(resumed)
        .map(decision -> fixture.decide(fixture.request(40).approval(decision.id())).kind())
        .containsOnlyOnce(Decision.Kind.PERMITTED);
  }

  @Test
  void aPendingProposalWaitsEvenUnderRulesThatNoLongerNeedIt() {
    fixture.decider.versions().ratify(PolicySet.parse(DeciderFixture.POLICIES), "ada");
    assertThat(resume().approvalId()).hasValue(id);
  }

  @Test
  void theProposerIsToldOfADenialWithItsComment() {
    approvals.deny(id, "ada", "Wrong payee.");
    for (Decision told :
        List.of(resume(), fixture.decide(fixture.request(40).id(requestId).approval(id)))) {
      assertThat(told.kind()).isEqualTo(Decision.Kind.DENIED);
      assertThat(told.reason()).isEqualTo(Reason.APPROVAL_DENIED);
      assertThat(told.detail()).isEqualTo("Wrong payee.");
    }
    assertThat(approvals.pending()).isEmpty();
    assertThat(fixture.decide(fixture.request(41).approval(id)).detail()).doesNotContain("payee");
    assertThat(
            fixture
                .decider
                .decide(Caller.named("other"), fixture.request(40).approval(id).build())
                .reason())
        .isEqualTo(Reason.TIER_CONFIRM);
  }

  @Test
  void aGrantIsNotUsedUnderTheOldRequestIdAndTheProposerIsToldSo() {
    approvals.grant(id, "ada");
    assertThat(fixture.decide(fixture.request(40).id(requestId).approval(id)).detail())
        .contains("is granted", "send a new one");
    assertThat(resume().kind()).isEqualTo(Decision.Kind.PERMITTED);
  }

  @Test
  void aDenialTakesBackAGrantThatIsNotUsed() {
    approvals.grant(id, "ada", "Fine.");
    approvals.deny(id, "bob");
    assertThat(resume().reason()).isEqualTo(Reason.APPROVAL_DENIED);
    assertThat(approvals.get(id).answers())
        .extracting(Approval.Answer::by, Approval.Answer::granted, one -> one.comment().orElse(""))
        .containsExactly(tuple("ada", true, "Fine."), tuple("bob", false, ""));
  }

  @Test
  void theProposerAloneCancelsAndThatEndsAGrantToo() {
    approvals.grant(id, "ada");
    refuses(NOT_FOUND, "no approval", () -> approvals.cancel(Caller.named("other"), id));
    approvals.cancel(DeciderFixture.AGENT, id);
    assertThat(resume().kind()).isEqualTo(Decision.Kind.PROPOSED);
  }

  @ParameterizedTest
  @EnumSource
  void everyStateIsShownToTheProposerAndToNoOtherCaller(State state) {
    bringTo(state);
    assertThat(approvals.get(DeciderFixture.AGENT, id).state()).isEqualTo(state);
    refuses(NOT_FOUND, "no approval", () -> approvals.get(Caller.named("other"), id));
    refuses(NOT_FOUND, "no approval", () -> approvals.get(1));
  }

  @ParameterizedTest
  @EnumSource(names = {"DENIED", "EXPIRED", "CANCELLED", "USED"})
  void aProposalThatHasEndedTakesNoAnswer(State state) {
    bringTo(state);
    refuses(CONFLICT, state.code(), () -> approvals.grant(id, "bob"));
    refuses(CONFLICT, state.code(), () -> approvals.deny(id, "bob"));
    refuses(CONFLICT, state.code(), () -> approvals.cancel(DeciderFixture.AGENT, id));
  }

  @ParameterizedTest
  @EnumSource(names = {"EXPIRED", "CANCELLED", "USED"})
  void aNewProposalShowsTheEarlierOneAndWhatBecameOfIt(State state) {
    bringTo(state);
    assertThat(resume().approvalId().orElseThrow()).isGreaterThan(id);
    Approval earlier = approvals.pending().get(0).earlier().orElseThrow();
    assertThat(earlier.id()).isEqualTo(id);
    assertThat(earlier.state()).isEqualTo(state);
    assertThat(earlier.usedBy().map(Decision::kind).orElse(null))
        .isEqualTo(state == State.USED ? Decision.Kind.EXECUTED : null);
  }

  @ParameterizedTest
  @EnumSource(names = "PENDING", mode = EnumSource.Mode.EXCLUDE)
  void aWaitOnAnotherNodeEndsWithTheNewState(State state) {
    try (Decider other = fixture.node().sqlite(fixture.file())) {
      CompletableFuture<Approval> answered =
          other.approvals().whenAnswered(approvals.get(id), Duration.ofDays(1));
      assertThat(answered).isNotDone();
      bringTo(state);
      assertThat(answered).succeedsWithin(LONG).extracting(Approval::state).isEqualTo(state);
    }
  }

  @Test
  void aWaitEndsAtItsTimeoutOrWithTheDecider() {
    Approval pending = approvals.get(id);
    assertThat(approvals.whenAnswered(pending, Duration.ofMillis(1)))
        .succeedsWithin(LONG)
        .extracting(Approval::state)
        .isEqualTo(State.PENDING);
    Decider other = fixture.node().sqlite(fixture.file());
    CompletableFuture<Approval> answered =
        other.approvals().whenAnswered(pending, Duration.ofDays(1));
    other.close();
    assertThat(answered).failsWithin(LONG).withThrowableThat().withMessageContaining("closed");
  }

  @Test
  void aCommentIsBounded() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> approvals.deny(id, "ada", "x".repeat(2001)));
    assertThat(approvals.get(id).state()).isEqualTo(State.PENDING);
  }
}
