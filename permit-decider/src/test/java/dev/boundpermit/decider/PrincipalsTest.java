package dev.boundpermit.decider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.internal.engine.PrincipalOperation;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrincipalsTest {
  private static final Actor OPERATOR = RefundFixture.OPERATOR;
  private static final Principal.Settings AGENT =
      Principal.Settings.of(Role.DECIDE).inGroups(List.of("support"));

  private final RefundFixture team = new RefundFixture(RefundFixture.POLICIES);
  private final Decider decider = team.decider;

  @AfterEach
  void close() throws IOException {
    team.close();
  }

  private final Principals principals = decider.principals();

  @Test
  void aKeyWorksAtOnceOnAnotherNodeAndOnlyItsHashIsStored() throws IOException {
    try (Decider other = team.base.node().sqlite(team.base.file())) {
      assertThat(other.principals().list()).hasSize(5);
      String key = principals.add("agent-3", AGENT, OPERATOR);

      assertThat(other.principals().lastSeenWith(key)).isEmpty();
      Caller caller = other.principals().authenticate(key).orElseThrow().caller();
      assertThat(other.principals().lastSeenWith(key)).isPresent();
      Path export = team.base.folder.resolve("export.jsonl");
      decider.ledger().export(export);
      assertThat(Files.readString(export)).contains("agent-3").doesNotContain(key.substring(4));

      principals.remove("agent-3", OPERATOR);
      DeciderFixture.refuses(
          DeciderException.Kind.FORBIDDEN,
          "has been removed",
          () -> other.decide(caller, RefundFixture.request("a", 1, "USD").build()));
      assertThat(other.principals().authenticate(key)).isEmpty();
    }
  }

  @Test
  void aRotationKeepsApprovalsAndTheOldKeyLastsForTheOverlap() {
    String old = principals.add("agent-3", AGENT, OPERATOR);
    Caller before = principals.authenticate(old).orElseThrow().caller();
    long id = decider.decide(before, RefundFixture.request("a", 300, "USD").build()).id();
    decider.approvals().grant(id, team.lead, "");

    String next = principals.rotate("agent-3", Duration.ofMinutes(5), OPERATOR);
    assertThat(principals.authenticate(old).orElseThrow().earlierKeysExpire())
        .containsExactly(team.base.now.plusSeconds(300));
    team.advance(Duration.ofMinutes(5));
    DeciderFixture.refuses(
        DeciderException.Kind.FORBIDDEN,
        "has been replaced",
        () -> decider.approvals().cancel(before, id));
    team.advance(Duration.ofMinutes(-4));
    Caller after = principals.authenticate(next).orElseThrow().caller();
    assertThat(
            decider
                .decide(after, RefundFixture.request("a", 300, "USD").approval(id).build())
                .reason())
        .isEqualTo(Reason.PASSED);
    assertThat(principals.authenticate(old)).as("after the clock has stepped back").isEmpty();
  }

  @Test
  void removingAnAgentCancelsItsProposals() {
    long id = team.refund("a", 300).id();
    principals.remove("agent-1", OPERATOR);

    assertThat(decider.approvals().get(id).state()).isEqualTo(Approval.State.CANCELLED);
  }

  @Test
  void anAgentsRemovalIsOneRowAndCancelsItsProposalsBeforeTheirRowsAreWritten() {
    long granted = team.refund("a", 300).id();
    decider.approvals().grant(granted, team.lead, "");
    int rows = team.base.kinds().size();
    team.base
        .store()
        .write(
            transaction -> {
              new PrincipalOperation(transaction, "agent-1", ActorIdentity.named("operator"))
                  .remove();
              return true;
            });
    assertThat(team.base.kinds()).hasSize(rows + 1);

    Caller again = team.add("agent-1", Role.DECIDE, "support").caller();
    Decision anew =
        decider.decide(again, RefundFixture.request("a", 300, "USD").approval(granted).build());
    assertThat(decider.approvals().get(anew.id()).earlier().orElseThrow().state())
        .isEqualTo(Approval.State.CANCELLED);
    team.base.assertConsistent();
    team.advance(Duration.ofHours(2));
    decider.settleOverdue();
    assertThat(decider.approvals().get(granted).state()).isEqualTo(Approval.State.CANCELLED);
    assertThat(decider.approvals().get(anew.id()).state()).isEqualTo(Approval.State.EXPIRED);
  }

  @Test
  void everyProposalOfARemovedAgentGetsARowAndNoOtherAgentsDoes() {
    for (int i = 0; i < 40; i++) {
      team.refund("a", 300);
    }
    long other =
        decider.decide(team.otherAgent, RefundFixture.request("a", 300, "USD").build()).id();
    principals.change("agent-1", Principal.Settings.of(Role.APPROVE), OPERATOR);
    assertThat(team.base.kinds()).filteredOn("approval"::equals).hasSize(40);
    assertThat(decider.approvals().pending()).extracting(Approval::id).containsExactly(other);
  }

  @Test
  void aKeyInACommentOrARationaleIsRefused() {
    String key = principals.rotate("lead", Duration.ofHours(1), OPERATOR);
    long id = team.refund("a", 300).id();
    assertThatThrownBy(() -> decider.approvals().grant(id, team.lead, "Agreed. " + key))
        .hasMessageContaining("bearer key")
        .hasMessageNotContaining(key);
    assertThatThrownBy(() -> RefundFixture.request("a", 1, "USD").rationale("My key is " + key))
        .hasMessageContaining("bearer key");
  }

  @Test
  void anAgentsPermitsHaveItsNameAndItsCurrentKey() {
    team.ratify(
        RefundFixture.POLICIES
            + "    present_bound: https://payments.example\n    bound_permit_action_type: refund/1\n");
    String first = SigningKey.generate().verificationKey().thumbprint();
    principals.change("agent-1", AGENT.tiedTo(List.of(first)), OPERATOR);
    Function<Integer, ActionRequest.Builder> refund =
        amount -> RefundFixture.request("a", amount, "USD").audience(DeciderFixture.AUDIENCE);

    String permit = decider.decide(team.agent, refund.apply(1).build()).permit().orElseThrow();
    assertThat(new String(Base64.getUrlDecoder().decode(permit.split("\\.", -1)[1]), UTF_8))
        .contains("\"sub\":\"agent-1\"", first);
    assertThat(decider.decide(team.agent, refund.apply(1).presenterId("agent-2").build()).reason())
        .isEqualTo(Reason.PRESENT_BOUND);

    long id = decider.decide(team.agent, refund.apply(300).build()).id();
    principals.change(
        "agent-1",
        AGENT.tiedTo(List.of(SigningKey.generate().verificationKey().thumbprint())),
        OPERATOR);
    assertThat(decider.approvals().approve(id, team.lead, "").reason())
        .isEqualTo(Reason.PRESENT_BOUND);
  }

  @Test
  void onlyAnAdminAdministers() {
    long id = team.refund("a", 1).id();
    PolicySet other = PolicySet.parse("policies: []");

    for (Runnable call :
        List.<Runnable>of(
            () -> decider.setKillSwitch(true, team.lead),
            () -> decider.release(id, team.lead, true),
            () -> decider.setZone(ZoneId.of("Asia/Tokyo"), team.lead),
            () -> decider.markRestored(team.lead),
            () -> decider.versions().ratify(other, team.lead),
            () -> principals.remove("agent-1", team.lead))) {
      DeciderFixture.refuses(
          DeciderException.Kind.FORBIDDEN, "lead has the role approve, and this takes admin", call);
    }
    assertThat(decider.versions().ratify(other, team.add("root", Role.ADMIN).actor()).nameKind())
        .isEqualTo(Actor.Kind.PRINCIPAL);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "The CFO",
        "\u0430da",
        "key:2294c7",
        "-x",
        "a\n",
        "bpk_0123456789012345678901234567890123456789012"
      })
  void aNameThatCouldMisleadIsRefused(String name) {
    assertThatThrownBy(() -> principals.add(name, AGENT, OPERATOR))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aNameIsTakenInAnyLetterCase() {
    DeciderFixture.refuses(
        DeciderException.Kind.CONFLICT,
        "there is already a principal lead",
        () -> principals.add("Lead", AGENT, OPERATOR));
  }

  @Test
  void principalsCanBeAddedBeforeTheFirstStart() {
    Path file = team.base.folder.resolve("new.db");
    try (Decider empty = Decider.builder().createIfMissing().sqlite(file)) {
      var unused =
          empty
              .principals()
              .add(
                  "finance-1",
                  Principal.Settings.of(Role.APPROVE).inGroups(List.of("finance")),
                  OPERATOR);
    }

    try (Decider started =
        Decider.builder().policies(PolicySet.parse(RefundFixture.POLICIES)).sqlite(file)) {
      assertThat(started.notices())
          .contains(
              "\"payments.refund\" lists the caller support, and no principal with the role decide has that name or group",
              "\"payments.refund\" may need 2 approvers from finance, and 1 principal fits");
      assertThat(LedgerVerifier.of(List.of()).verify(started.ledger()).fault()).isEmpty();
    }
  }
}
