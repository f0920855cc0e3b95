package dev.boundpermit.decider;

import static dev.boundpermit.decider.DeciderException.Kind.CONFLICT;
import static dev.boundpermit.decider.DeciderFixture.refuses;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class VersionsTest {
  private static final PolicySet FIRST = PolicySet.parse(DeciderFixture.POLICIES);
  private static final PolicySet TIGHTER =
      PolicySet.parse(DeciderFixture.POLICIES.replace("100.00", "50"));

  @AutoClose private final DeciderFixture fixture = new DeciderFixture(DeciderFixture.POLICIES);
  private final Versions versions = fixture.decider.versions();

  @Test
  void onlyARatificationChangesTheRulesAndItDoesOnEveryNode() {
    refuses(
        DeciderException.Kind.NOT_RATIFIED,
        FIRST.version(),
        () -> fixture.node().policies(TIGHTER).sqlite(fixture.file()).close());
    fixture.pay(1);
    try (Decider other = fixture.node().sqlite(fixture.file())) {
      assertThat(other.versions().ratify(TIGHTER, "ada", FIRST.version()).replaces())
          .contains(FIRST.version());
    }
    assertThat(fixture.pay(60).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    refuses(CONFLICT, "in force already", () -> versions.ratify(TIGHTER, "ada"));
    refuses(
        CONFLICT, "the version in force is", () -> versions.ratify(FIRST, "ada", FIRST.version()));
    versions.ratify(versions.get(FIRST.version()), "ada");
    assertThat(versions.receipts())
        .extracting(Receipt::version)
        .containsExactly(FIRST.version(), TIGHTER.version(), FIRST.version());
  }

  @Test
  void eachChangedRuleHasASentence() {
    assertThat(
            PolicySet.parse(
                    DeciderFixture.POLICIES
                        .replace("100.00", "50")
                        .replace("daily_rate: 5,", "")
                        .replace("action_type: undo", "action_type: back")
                        .replace("min_tier: 1", "min_tier: 3"))
                .changesFrom(FIRST))
        .startsWith("The policy \"back\" is new.")
        .containsSequence(
            "The policy \"pay\" changes.",
            "It now says that all callers together get at most 50 euros a day. Before, it said that all callers together get at most 100 euros a day.",
            "It no longer says that all callers together get at most 5 calls a day.",
            "The policy \"undo\" is removed, so its actions are denied.")
        .endsWith(
            "The effect \"money\" changes.",
            "It now says that its actions are at least at tier 3 (approved by a person). Before, it said that its actions are at least at tier 1 (decided automatically).");
  }

  @Test
  void aRehearsalCountsTheCapsAfreshAndChangesNothing() {
    fixture.report(fixture.pay(45), Report.Outcome.NOT_ATTEMPTED);
    fixture.pay(45);
    long wouldFail = fixture.pay(45).id();
    fixture.pay(5);
    fixture.decider.setKillSwitch(true, "admin");
    fixture.pay(1);
    List<String> before = fixture.kinds();
    List<Divergence> found = new ArrayList<>();
    assertThat(versions.rehearse(FIRST, found::add)).isEqualTo(5);
    versions.rehearse(TIGHTER, found::add);
    assertThat(found)
        .extracting(one -> one.actual().id() + " " + one.wouldBeReason().code())
        .containsExactly(wouldFail + " budget_exhausted");
    assertThat(fixture.kinds()).isEqualTo(before);
  }

  @Test
  void aReceiptIsCheckedOfflineAgainstItsSnapshot() {
    fixture.decider.setKillSwitch(true, "admin");
    String json = versions.ratify(TIGHTER, "ada").toJson();
    Receipt receipt = Receipt.parse(json);
    LedgerVerifier outside = LedgerVerifier.of(List.of(fixture.key.verificationKey()));
    assertThat(receipt.killSwitch()).isTrue();
    assertThat(outside.verify(receipt, TIGHTER).assurance()).isEqualTo(Assurance.VERIFIED);
    assertThat(LedgerVerifier.of(List.of()).verify(receipt, TIGHTER).assurance())
        .isEqualTo(Assurance.SELF_CONSISTENT);
    assertThat(outside.verify(receipt, FIRST).fault().orElseThrow())
        .contains("the snapshot is version");
    assertThat(
            outside
                .verify(Receipt.parse(json.replace("\"ada\"", "\"bob\"")), TIGHTER)
                .fault()
                .orElseThrow())
        .contains("altered");
  }
}
