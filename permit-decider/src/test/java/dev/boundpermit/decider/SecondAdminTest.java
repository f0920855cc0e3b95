package dev.boundpermit.decider;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SecondAdminTest {
  private static final String GUARDED = RefundFixture.POLICIES + "second_admin: true\n";
  private static final PolicySet DRAFT = PolicySet.parse(GUARDED.replace("calls: 3", "calls: 4"));
  private static final Principal.Settings APPROVER = Principal.Settings.of(Role.APPROVE);

  private final RefundFixture team = new RefundFixture(RefundFixture.POLICIES);
  private final Decider decider = team.decider;

  @AfterEach
  void close() throws IOException {
    team.close();
  }

  private Actor first;
  private Actor second;

  @BeforeEach
  void guard() {
    team.ratify(GUARDED);
    first = team.add("admin-1", Role.ADMIN).actor();
    second = team.add("admin-2", Role.ADMIN).actor();
  }

  @Test
  void twoDifferentAdminsMustAskForTheSameVersion() {
    awaits(() -> decider.versions().ratify(DRAFT, first));
    awaits(() -> decider.versions().ratify(DRAFT, first));
    DeciderFixture.refuses(
        DeciderException.Kind.AWAITS_SECOND_ADMIN,
        "That is not what admin-1 has asked for",
        () -> decider.versions().ratify(PolicySet.parse(RefundFixture.POLICIES), second));
    assertThat(decider.changeRequests())
        .extracting(ChangeRequest::by)
        .containsExactly("admin-1", "admin-2");
    assertThat(decider.changeRequests().get(0).changes())
        .isEqualTo(DRAFT.changesFrom(PolicySet.parse(GUARDED)))
        .isNotEmpty();
    assertThat(decider.versions().current()).isEqualTo(PolicySet.parse(GUARDED));

    assertThat(decider.versions().ratify(DRAFT, second).requestedBy()).contains("admin-1");
    assertThat(decider.changeRequests()).isEmpty();
    awaits(() -> decider.versions().ratify(PolicySet.parse(RefundFixture.POLICIES), first));
  }

  @Test
  void neitherATypedNameNorAnAdminKeyIsAnAdmin() {
    awaits(() -> decider.versions().ratify(DRAFT, first));

    for (Actor actor : List.of(Actor.named("admin-2"), Actor.adminKey("key:1"), team.lead)) {
      DeciderFixture.refuses(
          DeciderException.Kind.FORBIDDEN, "admin", () -> decider.versions().ratify(DRAFT, actor));
    }
  }

  @Test
  void aRequestEndsAfterADay() {
    awaits(() -> decider.versions().ratify(DRAFT, first));
    team.advance(Duration.ofHours(24));
    assertThat(decider.changeRequests()).isEmpty();
    team.advance(Duration.ofHours(-1));

    awaits(() -> decider.versions().ratify(DRAFT, second));
  }

  @Test
  void everyChangeToWhoMayApproveNeedsTwoAndEachRequestCountsOnce() {
    Principals principals = decider.principals();
    List<Consumer<Actor>> changes =
        List.of(
            by -> principals.add("new", APPROVER, by),
            by -> principals.change("new", APPROVER.inGroups(List.of("finance")), by),
            by -> principals.rotate("new", Duration.ZERO, by),
            by -> principals.rotate("new", Duration.ZERO, by),
            by -> principals.remove("new", by),
            by -> principals.add("new", APPROVER, by),
            by -> principals.change("agent-2", APPROVER, by),
            by -> principals.add("admin-3", Principal.Settings.of(Role.ADMIN), by));

    for (Consumer<Actor> change : changes) {
      awaits(() -> change.accept(second));
      assertThat(decider.changeRequests()).hasSize(1);
      change.accept(first);
      assertThat(decider.changeRequests()).isEmpty();
    }
  }

  @Test
  void aRemovedAdminsRequestIsVoid() {
    Principals principals = decider.principals();
    awaits(() -> principals.add("admin-3", Principal.Settings.of(Role.ADMIN), first));
    Actor third =
        principals
            .authenticate(principals.add("admin-3", Principal.Settings.of(Role.ADMIN), second))
            .orElseThrow()
            .actor();
    awaits(() -> decider.versions().ratify(DRAFT, third));
    awaits(() -> principals.remove("admin-3", first));
    principals.remove("admin-3", second);

    awaits(() -> decider.versions().ratify(DRAFT, first));
  }

  @Test
  void oneAdminManagesAgentsTheirOwnKeyAndTheKillSwitch() {
    DeciderFixture.refuses(
        DeciderException.Kind.FORBIDDEN,
        "only a principal with the role admin",
        () -> team.add("agent-3", Role.DECIDE));
    decider.principals().remove("agent-2", first);
    assertThat(decider.principals().rotate("admin-1", Duration.ofHours(1), first))
        .startsWith("bpk_");
    decider.setKillSwitch(true, first);

    assertThat(decider.changeRequests()).isEmpty();
  }

  @Test
  void anAdminCannotVoidTheirRemovalByRotatingTheirOwnKey() {
    Principals principals = decider.principals();
    awaits(() -> principals.add("admin-3", Principal.Settings.of(Role.ADMIN), first));
    principals.add("admin-3", Principal.Settings.of(Role.ADMIN), second);
    Actor third = principals.find("admin-3").orElseThrow().actor();
    List<Consumer<Actor>> changes =
        List.of(
            by -> principals.rotate("admin-3", Duration.ZERO, by),
            by -> principals.remove("admin-3", by));
    for (Consumer<Actor> change : changes) {
      awaits(() -> change.accept(first));
      principals.rotate("admin-3", Duration.ZERO, third);
      assertThat(decider.changeRequests()).hasSize(1);
      change.accept(second);
    }
    assertThat(principals.find("admin-3")).isEmpty();
  }

  @Test
  void bothAdminsMustAskForTheSameOverlap() {
    Principals principals = decider.principals();
    awaits(() -> principals.rotate("lead", Duration.ZERO, first));
    awaits(() -> principals.rotate("lead", Duration.ofHours(24), second));
    assertThat(decider.changeRequests())
        .extracting(ChangeRequest::description)
        .containsExactly(
            "rotate the key of lead, with an overlap of 0 s",
            "rotate the key of lead, with an overlap of 86400 s");

    principals.rotate("lead", Duration.ZERO, second);
    assertThat(principals.find("lead").orElseThrow().earlierKeysExpire()).isEmpty();
  }

  @Test
  void twoAdminsMustBeLeft() {
    DeciderFixture.refuses(
        DeciderException.Kind.CONFLICT,
        "add another admin first",
        () -> decider.principals().remove("admin-2", first));
  }

  @Test
  void aLedgerCheckFindsAChangeByOneAdmin() throws IOException {
    try (DeciderFixture forged = new DeciderFixture(GUARDED)) {
      forged
          .store()
          .write(
              transaction ->
                  transaction.append(
                      LedgerRow.Kind.PRINCIPAL,
                      JsonValues.members(
                          "event", "added", "name", "x", "role", "approve", "keys", List.of(), "by",
                          "y")));

      assertThat(LedgerVerifier.of(List.of()).verify(forged.decider.ledger()).fault().orElseThrow())
          .contains("needs two admins");
    }
  }

  private static void awaits(Runnable change) {
    DeciderFixture.refuses(
        DeciderException.Kind.AWAITS_SECOND_ADMIN, "a second admin must ask", change);
  }
}
