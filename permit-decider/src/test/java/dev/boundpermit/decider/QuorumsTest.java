package dev.boundpermit.decider;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.internal.ledger.JsonText;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuorumsTest {

  private final RefundFixture team = new RefundFixture(RefundFixture.POLICIES);
  private final Decider decider = team.decider;

  @AfterEach
  void close() throws IOException {
    team.close();
  }

  private final Approvals approvals = decider.approvals();

  @Test
  void aPersonApprovesAboveTheThreshold() {
    assertThat(team.refund("a", "200.00").reason()).isEqualTo(Reason.PASSED);
    Decision proposed = team.refund("a", "200.01");

    assertThat(proposed.reason()).isEqualTo(Reason.APPROVAL_REQUIRED);
    assertThat(proposed.detail())
        .isEqualTo("it needs 1 approver, because the cost, 200.01 USD, is above 200 USD");
    assertThat(approvals.get(proposed.id()).expiresAt()).isEqualTo(team.base.now.plusSeconds(3600));
    assertThat(approvals.grant(proposed.id(), team.lead, "")).isEqualTo(Approval.State.GRANTED);
    assertThat(team.resume(proposed).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void aGrantCountsAgainWhenItsApproverIsAnAgentNoLonger() {
    Decision proposed = team.refund("a", 300);
    approvals.grant(proposed.id(), team.lead, "");
    decider.principals().change("lead", Principal.Settings.of(Role.DECIDE), RefundFixture.OPERATOR);
    assertThat(approvals.get(proposed.id()).state()).isEqualTo(Approval.State.PENDING);

    decider
        .principals()
        .change("lead", Principal.Settings.of(Role.APPROVE), RefundFixture.OPERATOR);
    assertThat(team.resume(proposed).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void twoDifferentPeopleFromTheGroupMustGrant() {
    Decision proposed = team.refund("a", 6000);
    long id = proposed.id();

    assertThat(approvals.grant(id, team.lead, "")).isEqualTo(Approval.State.PENDING);
    assertThat(approvals.approve(id, team.finance1, "").approvalId()).hasValue(id);
    DeciderFixture.refuses(
        DeciderException.Kind.CONFLICT,
        "finance-1 has granted",
        () -> approvals.grant(id, team.finance1, ""));
    assertThat(team.resume(proposed).detail())
        .isEqualTo("the approval is still pending: it needs 2 approvers from finance (it has 1)");
    assertThat(approvals.pending().get(0).needs())
        .containsExactly(
            new Approval.Need(1, Optional.empty(), 2),
            new Approval.Need(2, Optional.of("finance"), 1));

    team.advance(Duration.ofHours(23));
    assertThat(approvals.approve(id, team.finance2, "").reason()).isEqualTo(Reason.PASSED);
    assertThat(approvals.get(id).answers())
        .extracting(Approval.Answer::by)
        .containsExactly("lead", "finance-1", "finance-2");
  }

  @Test
  void aLongProposalOutlivesAStepOfTheClockAndThenExpires() {
    long id = team.refund("a", 6000).id();
    team.advance(Duration.ofMinutes(-10));
    team.refund("b", 1);
    assertThat(approvals.get(id).state()).isEqualTo(Approval.State.PENDING);

    team.advance(Duration.ofHours(25));
    DeciderFixture.refuses(
        DeciderException.Kind.CONFLICT,
        "it is expired",
        () -> approvals.grant(id, team.finance1, ""));
  }

  @Test
  void whoeverIsNotEntitledIsForbidden() {
    team.ratify(RefundFixture.POLICIES.replaceFirst("- when: .*\n *- ", "- "));
    long id = team.refund("a", 6000).id();

    for (Actor actor :
        List.of(
            team.lead,
            Actor.named("finance-1"),
            Actor.adminKey("key:1"),
            team.add("auditor", Role.AUDIT, "finance").actor(),
            team.add("bot", Role.DECIDE, "finance").actor())) {
      DeciderFixture.refuses(
          DeciderException.Kind.FORBIDDEN, "", () -> approvals.grant(id, actor, ""));
    }
    assertThat(approvals.get(id).answers()).isEmpty();
  }

  @Test
  void allAdminKeysAreOneApproverAndATypedNameIsNone() {
    team.ratify(RefundFixture.POLICIES.replace("from: finance", ""));
    long id = team.refund("a", 6000).id();

    DeciderFixture.refuses(
        DeciderException.Kind.FORBIDDEN, "only typed", () -> approvals.grant(id, "The CFO"));
    approvals.grant(id, Actor.adminKey("key:1"), "");
    DeciderFixture.refuses(
        DeciderException.Kind.CONFLICT,
        "count as one approver",
        () -> approvals.grant(id, Actor.adminKey("key:2"), ""));
    assertThat(approvals.grant(id, team.lead, "")).isEqualTo(Approval.State.GRANTED);
  }

  @Test
  void nobodyApprovesTheirOwnProposal() {
    team.ratify(RefundFixture.POLICIES.replace("[support]", "[lead]"));
    long id =
        decider.decide(Caller.named("lead"), RefundFixture.request("a", 300, "USD").build()).id();

    DeciderFixture.refuses(
        DeciderException.Kind.FORBIDDEN,
        "whoever proposed",
        () -> approvals.grant(id, team.lead, ""));
  }

  @Test
  void oneDenialEndsIt() {
    Decision proposed = team.refund("a", 6000);
    approvals.grant(proposed.id(), team.finance1, "");
    approvals.deny(proposed.id(), team.lead, "a duplicate");

    DeciderFixture.refuses(
        DeciderException.Kind.CONFLICT,
        "it is denied",
        () -> approvals.grant(proposed.id(), team.finance2, ""));
    assertThat(team.resume(proposed).detail()).isEqualTo("a duplicate");
  }

  @Test
  void grantsAreCountedUnderThePrincipalsInForce() {
    Decision proposed = team.refund("a", 6000);
    approvals.grant(proposed.id(), team.finance1, "");
    approvals.grant(proposed.id(), team.finance2, "");

    decider
        .principals()
        .change("finance-2", Principal.Settings.of(Role.APPROVE), RefundFixture.OPERATOR);
    assertThat(approvals.pending()).hasSize(1);
    assertThat(team.resume(proposed).approvalId()).hasValue(proposed.id());

    // A new principal with an old name does not inherit its grant.
    decider.principals().remove("finance-2", RefundFixture.OPERATOR);
    Actor successor = team.add("finance-2", Role.APPROVE, "finance").actor();
    assertThat(team.resume(proposed).kind()).isEqualTo(Decision.Kind.PROPOSED);
    assertThat(approvals.approve(proposed.id(), successor, "").reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void grantsAreCountedUnderTheRulesInForce() {
    Decision proposed = team.refund("a", 4000);
    approvals.grant(proposed.id(), team.lead, "");

    team.ratify(RefundFixture.POLICIES.replace("5000.00", "3000"));
    assertThat(approvals.get(proposed.id()).state()).isEqualTo(Approval.State.PENDING);
    assertThat(team.resume(proposed).kind()).isEqualTo(Decision.Kind.PROPOSED);
    team.ratify(RefundFixture.POLICIES);
    assertThat(team.resume(proposed).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void aTypedGrantUnderTierThreeStopsCountingOnceAnEntryHolds() {
    team.ratify(RefundFixture.POLICIES.replace("tier: 2", "tier: 3"));
    Decision proposed = team.refund("a", 100);
    assertThat(proposed.reason()).isEqualTo(Reason.TIER_CONFIRM);
    approvals.grant(proposed.id(), "anyone");

    team.ratify(RefundFixture.POLICIES.replace("200.00", "50"));
    assertThat(team.resume(proposed).kind()).isEqualTo(Decision.Kind.PROPOSED);
  }

  @Test
  void nobodyIsAskedAboutWhatTheBudgetCouldNotPay() {
    assertThat(team.refund("a", 10_001).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    assertThat(decider.decide(team.agent, RefundFixture.request("a", 1, "GBP").build()).reason())
        .isEqualTo(Reason.COST_UNKNOWN);
    assertThat(approvals.pending()).isEmpty();

    team.refund("a", 10_000);
    assertThat(team.refund("a", 200).reason())
        .as("a proposal reserves nothing")
        .isEqualTo(Reason.PASSED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '\'',
      textBlock =
          """
      {at: x, above: 10}                             | {"x": "10.0"}             | false
      {at: x, above: 10}                             | {"x": 10.01}              | true
      {at: x, above: 10}                             | {"x": "1e9"}              | true
      {at: x, above: 10}                             | {}                        | true
      {at: x, one_of: [gold, 7]}                     | {"x": "silver"}           | false
      {at: x, one_of: [gold, 7]}                     | {"x": " GOLD"}            | true
      {at: x, one_of: [gold, 7]}                     | {"x": "7.0"}              | true
      {at: x, one_of: [gold, 7]}                     | {"x": ["silver"]}         | true
      {at: x, one_of: ["true"]}                      | {"x": true}               | true
      {at: x, one_of: ["true"]}                      | {"x": false}              | false
      {at: x, none_of: [DE, 7]}                      | {"x": "DE"}               | false
      {at: x, none_of: [DE, 7]}                      | {"x": 7}                  | false
      {at: x, none_of: [DE, 7]}                      | {"x": "de"}               | true
      {at: x, none_of: [DE, 7]}                      | {"x": null}               | true
      [{at: x, above: 1}, {at: /y/z, one_of: [a]}]   | {"x": 2, "y": {"z": "b"}} | false
      [{at: x, above: 1}, {at: /y/z, one_of: [a]}]   | {"x": 2, "y": {"z": "a"}} | true
      {cost_above: {USD: 5}}                         | {"v": 5, "c": "USD"}      | false
      {cost_above: {USD: 5}}                         | {"v": 1, "c": "GBP"}      | true
      {cost_above: {USD: 5}}                         | {"v": -9, "c": "USD"}     | true
      """)
  void whateverCannotBeComparedAsksAPerson(String when, String params, boolean asks) {
    PolicySet policies =
        PolicySet.parse(
            "policies: [{action_type: a, tier: 1, dry_run: false, no_undo: none, cost: {at: v, currency_at: c}, bounds: {strict_params: false}, approval: [{when: "
                + when
                + "}]}]");
    decider.versions().ratify(policies, "admin");

    assertThat(
            decider
                .decide(
                    team.agent, ActionRequest.builder("a").params(JsonText.object(params)).build())
                .reason())
        .isEqualTo(asks ? Reason.APPROVAL_REQUIRED : Reason.PASSED);
  }

  @Test
  void hidingARecountFromTheIndexGrantsNothing() throws IOException {
    RefundFixture other = new RefundFixture(RefundFixture.POLICIES);
    try (DeciderFixture base = other.base) {
      Decision proposed = other.refund("a", 300);
      other.decider.approvals().grant(proposed.id(), other.lead, "");
      other.decider.principals().remove("lead", RefundFixture.OPERATOR);
      base.store()
          .write(
              transaction -> {
                transaction.change("DROP TRIGGER boundpermit_approval_event_delete");
                return transaction.change(
                    "DELETE FROM boundpermit_approval_event WHERE seq = ?",
                    transaction.head().count());
              });

      assertThat(other.decider.approvals().get(proposed.id()).state())
          .isEqualTo(Approval.State.GRANTED);
      assertThat(other.resume(proposed).kind()).isEqualTo(Decision.Kind.PROPOSED);
    }
  }

  @Test
  void aRehearsalCountsTheGrantsUnderTheDraft() {
    long id = team.refund("a", 6000).id();
    approvals.grant(id, team.finance1, "");
    Decision paid = approvals.approve(id, team.finance2, "");

    for (String draft : List.of("count: 2", "count: 3", "count: 1")) {
      List<Long> waiting = new ArrayList<>();
      decider
          .versions()
          .rehearse(
              PolicySet.parse(RefundFixture.POLICIES.replace("count: 2", draft)),
              one -> waiting.add(one.actual().id()));
      assertThat(waiting).as(draft).isEqualTo(draft.endsWith("3") ? List.of(paid.id()) : List.of());
    }
  }

  @Test
  void aSlipInNamingTheRecipientLeavesTheApprovalAndAnotherDenialSaysThatItIsUsedUp() {
    team.ratify(RefundFixture.POLICIES + "    present_bound: api\n");
    ActionRequest.Builder request = RefundFixture.request("a", 300, "USD").audience("api");
    Decision proposed = decider.decide(team.agent, request.build());
    approvals.grant(proposed.id(), team.lead, "");

    assertThat(team.resume(proposed).detail()).endsWith("the approval can still be used");
    assertThat(approvals.get(proposed.id()).state()).isEqualTo(Approval.State.GRANTED);
    team.ratify(RefundFixture.POLICIES.replace("calls: 3", "calls: 0"));
    assertThat(team.resume(proposed).detail()).endsWith("the approval is used up");
    assertThat(approvals.get(proposed.id()).state()).isEqualTo(Approval.State.USED);
  }

  @Test
  void aRemovedApproversGrantIsShownAsLapsed() {
    long id = team.refund("a", 6000).id();
    approvals.grant(id, team.finance1, "");
    approvals.grant(id, team.lead, "");
    decider.principals().remove("finance-1", RefundFixture.OPERATOR);

    assertThat(approvals.get(id).answers())
        .extracting(Approval.Answer::hasLapsed)
        .containsExactly(true, false);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    '  from: finance' | '- from: finance' | remove its dash
    "10000.00" | 10.000 | 10.000 means 10 USD
    "200.00" | 2.500 | 2.500 means 2.5 USD
    '  numeric:' | '  enum: {/amount/currency: [usd]}\\n      numeric:' | "usd" is not a currency
    '  numeric:' | '  enum: {/amount/currency: [GBP]}\\n      numeric:' | does not list GBP
    """)
  void aLikelySlipGetsAWarning(String right, String slip, String warning) {
    assertThat(
            PolicyCheck.of(RefundFixture.POLICIES.replace(right, slip.replace("\\n", "\n")))
                .warnings())
        .singleElement()
        .asString()
        .contains(warning);
  }
}
