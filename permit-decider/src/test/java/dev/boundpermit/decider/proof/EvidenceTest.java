package dev.boundpermit.decider.proof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Proofs;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.anchor.EvidenceFile;
import dev.boundpermit.decider.internal.ledger.JsonText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvidenceTest {
  @AutoClose private final EvidenceFixture fixture = new EvidenceFixture();
  private final Decider decider = fixture.decider;

  static EvidenceFile parsed(String evidence) {
    return EvidenceFile.parse(new Fields(JsonText.object(evidence)));
  }

  static String withRows(EvidenceFile file, List<EvidenceFile.Entry> rows) {
    return new EvidenceFile(
            file.decision(), file.anchor(), rows, file.rule(), file.policies(), file.recipientKey())
        .text();
  }

  private static List<String> names(ProofReport report, ProofCheck.Result result) {
    return report.checks().stream()
        .filter(check -> check.result() == result)
        .map(ProofCheck::name)
        .toList();
  }

  private DecisionStory story(long row) {
    ProofReport report = fixture.withKey.verify(fixture.evidence(row));
    assertThat(report.state()).as("%s", report).isEqualTo(Assurance.VERIFIED);
    return report.story().orElseThrow();
  }

  private static void assertFails(ProofReport report, String words) {
    assertThat(report.state()).as("%s", report).isEqualTo(Assurance.FAILED);
    assertThat(report.toString()).contains(words);
    assertThat(report.story()).isEmpty();
  }

  @Test
  void itTellsAnApprovedPaymentInOrderAndDisclosesNothingElse() {
    fixture.paid("earlier-payee");
    long row = fixture.paid("webshop");
    fixture.paid("later-payee");

    assertThat(fixture.evidence(row)).doesNotContain("-payee", "secret", "hidden");
    assertThat(names(fixture.withKey.verify(fixture.evidence(row)), ProofCheck.Result.VERIFIED))
        .contains("anchor", "rule", "approvers", "confirmation", "permit_digest", "action_digest");
    assertThat(story(row).steps())
        .extracting(DecisionStory.Step::title)
        .containsExactly(
            "An agent asked",
            "This rule applied",
            "The decider asked for a person's approval",
            "A person granted it",
            "A person granted it",
            "The decider permitted it",
            "The recipient confirmed that it carried the action out",
            "The agent reported success");
    assertThat(story(row).toString())
        .contains("agent-1", "500 EUR", "finance-2", "seen the invoice", "t-webshop", "money");
    for (long part = row - 3; part <= row + 1; part++) {
      assertThat(fixture.evidence(part)).isEqualTo(fixture.evidence(row));
    }
  }

  @Test
  void everyOtherEndHasItsStory() {
    long declined = fixture.carriedOut(fixture.ask("a", 5, 0), "a", 5, false);
    long denied = fixture.ask("b", 200, 0).id();
    decider.approvals().deny(denied, fixture.people.finance1, "no invoice");
    long pending = fixture.ask("c", 200, 0).id();
    long unconfirmed = fixture.ask("d", 5, 0).id();
    decider.report(fixture.people.agent, Report.of(unconfirmed, Report.Outcome.SUCCESS));
    long undeclared = decider.decide(fixture.people.agent, ActionRequest.builder("x").build()).id();

    assertThat(
            Stream.of(
                    declined,
                    denied,
                    fixture.ask("b", 200, denied).id(),
                    pending,
                    fixture.ask("c", 200, pending).id(),
                    unconfirmed,
                    fixture.ask("e", 5, 0).id(),
                    fixture.ask("f".repeat(20_000), 901, 0).id(),
                    undeclared)
                .map(row -> story(row).headline()))
        .containsExactly(
            "Permitted, and the recipient confirmed that it did nothing",
            "Proposed, and denied",
            "Denied",
            "Proposed, with no answer in this evidence",
            "Proposed, with no answer in this evidence",
            "Permitted, and the agent reported success",
            "Permitted, with no outcome in this evidence",
            "Denied",
            "Denied");
    assertThat(story(declined).toString()).contains("given back");
    assertThat(
            names(
                fixture.withKey.verify(fixture.evidence(unconfirmed)),
                ProofCheck.Result.NOT_PROVEN))
        .containsExactly("confirmation");
    DeciderFixture.refuses(
        DeciderException.Kind.NOT_FOUND, "ratification", () -> fixture.evidence(1));
  }

  @Test
  void itIsVerifiedOnlyAgainstWhatWasBrought() {
    String evidence = fixture.evidence(fixture.paid("webshop"));
    Anchor anchor = decider.anchors().latest().orElseThrow();
    ProofVerifier nothing = ProofVerifier.of(List.of());
    List<VerificationKey> stranger = List.of(SigningKey.generate().verificationKey());

    assertThat(nothing.verify(evidence).state()).isEqualTo(Assurance.SELF_CONSISTENT);
    assertThat(nothing.against(anchor).verify(evidence).state()).isEqualTo(Assurance.VERIFIED);
    assertThat(
            fixture
                .withKey
                .confirmedBy(List.of(fixture.recipient.verificationKey()))
                .verify(evidence)
                .state())
        .isEqualTo(Assurance.VERIFIED);
    assertFails(ProofVerifier.of(stranger).verify(evidence), "not signed by any key");
    assertFails(fixture.withKey.confirmedBy(stranger).verify(evidence), "recipient's key");
    fixture.ask("a", 5, 0);
    assertFails(nothing.against(decider.anchors().sign()).verify(evidence), "under your anchor");
  }

  @Test
  void aReportThatIsNewerThanTheAnchorIsAbsent() {
    Decision permitted = fixture.ask("a", 5, 0);
    String unanchored = decider.proofs().evidence(permitted.id(), Proofs.Disclosure.OWN_RULE);
    decider.anchors().sign(EvidenceFixture.ORIGIN);
    fixture.carriedOut(permitted, "a", 5, true);

    for (String evidence :
        List.of(
            unanchored, decider.proofs().evidence(permitted.id(), Proofs.Disclosure.OWN_RULE))) {
      assertThat(fixture.withKey.verify(evidence).state()).isEqualTo(Assurance.ABSENT);
    }
  }

  @Test
  void leavingTheAnchorOutDoesNotEscapeTheOneThatWasBrought() {
    long row = fixture.ask("a", 5, 0).id();
    String unanchored = decider.proofs().evidence(row, Proofs.Disclosure.OWN_RULE);
    Anchor kept = decider.anchors().sign(EvidenceFixture.ORIGIN);

    assertFails(fixture.withKey.against(kept).verify(unanchored), "under your anchor");
  }

  @Test
  void anAdminsReleaseIsNotToldAsTheAgentsReport() {
    long row = fixture.ask("a", 5, 0).id();
    fixture.people.advance(Duration.ofHours(2));
    decider.release(row, "operator");

    assertThat(story(row).headline())
        .isEqualTo("Permitted, and an admin found that it had no effect");
    assertThat(story(row).toString()).contains("operator").doesNotContain("agent reported");
    assertThat(fixture.withKey.verify(fixture.evidence(row)).toString())
        .doesNotContain("agent's word");
  }

  @Test
  void grantsThatWereNotUsedAreNotToldAsItsApproval() {
    long proposal = fixture.approved("a").id() - 3;
    fixture.people.ratify(fixture.policies().replace("EUR: 100}", "EUR: 600}"));
    long again = fixture.ask("a", 500, proposal).id();

    assertThat(story(again).headline()).startsWith("Permitted");
    assertThat(story(again).toString()).contains("did not use proposal " + proposal);
  }

  @Test
  void aDenialThatKeptOnlyTheStartOfItsTypeHasNoRule() {
    String type = "\u00e9".repeat(200);
    fixture.people.ratify("policies: [{action_type: " + type + ", tier: 3, callers: [other]}]");
    long row = decider.decide(fixture.people.agent, ActionRequest.builder(type).build()).id();

    assertThat(story(row).toString()).contains("The rule is not proven");
  }

  @Test
  void theLargestAndDeepestParametersAreProven() {
    fixture.people.ratify(
        "policies: [{action_type: note, tier: 3, dry_run: false, bounds: {strict_params: false}}]");
    Object deep = "\u007f".repeat(1_000_000);
    for (int depth = 1; depth < 63; depth++) {
      deep = List.of(deep);
    }
    ActionRequest.Builder request = ActionRequest.builder("note").params(Map.of("text", deep));
    long proposal = decider.decide(fixture.people.agent, request.build()).id();

    decider.approvals().grant(proposal, Actor.adminKey("key-1"), "");
    fixture.people.advance(Duration.ofMinutes(30));
    decider.decide(fixture.people.agent, request.approval(proposal).build());

    assertThat(story(proposal).headline()).startsWith("Permitted");
  }

  @Test
  void aRowThatSomeoneElseWroteIsNotVerifiedForBeingAnchored() {
    long forged;
    try (Decider intruder =
        fixture.base.node().key(SigningKey.generate()).sqlite(fixture.base.file())) {
      forged =
          intruder
              .decide(
                  fixture.people.agent,
                  fixture.base.request(5).params(Map.of("payee", "x", "amount", 5)).build())
              .id();
    }
    assertThat(fixture.withKey.verify(fixture.evidence(forged)).state())
        .isEqualTo(Assurance.SELF_CONSISTENT);
  }

  @Test
  void theWholePoliciesComeWithTheirRatification() {
    long row = fixture.paid("webshop");
    fixture.people.ratify(fixture.policies().replace("900", "800"));
    Anchor anchor = decider.anchors().sign(EvidenceFixture.ORIGIN);
    String evidence = decider.proofs().evidence(row, anchor, Proofs.Disclosure.ALL_POLICIES);

    assertThat(evidence).contains("secret.takeover");
    assertThat(names(fixture.withKey.verify(evidence), ProofCheck.Result.VERIFIED))
        .contains("version", "rule");
    assertFails(
        fixture.withKey.verify(evidence.replace("secret.takeover", "secret.takeovex")), "Row 1");
    EvidenceFile file = parsed(evidence);
    String later = decider.versions().current().snapshot();
    assertFails(
        fixture.withKey.verify(
            new EvidenceFile(
                    row, file.anchor(), file.rows(), file.rule(), later, file.recipientKey())
                .text()),
        "not of the decision's version");
  }

  @Test
  void aConfirmationByTheRecipientsNextKeyRestsOnTheDecider() {
    Decision permitted = fixture.ask("a", 5, 0);
    fixture.recipient = SigningKey.generate();
    fixture.people.ratify(fixture.policies());
    ProofReport report =
        fixture.withKey.verify(fixture.evidence(fixture.carriedOut(permitted, "a", 5, true)));

    assertThat(report.state()).isEqualTo(Assurance.VERIFIED);
    assertThat(report.toString()).contains("rests on the decider");
  }

  @Test
  void neitherTheRuleNorAnApprovalCanBeLeftOutOrReplaced() {
    EvidenceFile file = parsed(fixture.evidence(fixture.paid("webshop")));
    for (int i = 0; i < 4; i++) {
      List<EvidenceFile.Entry> rows = new ArrayList<>(file.rows());
      rows.remove(i);
      assertThat(fixture.withKey.verify(withRows(file, rows)).state()).isEqualTo(Assurance.FAILED);
    }
    for (String rule : Arrays.asList(null, file.rule().replace("900", "999"))) {
      assertFails(
          fixture.withKey.verify(
              new EvidenceFile(
                      file.decision(), file.anchor(), file.rows(), rule, null, file.recipientKey())
                  .text()),
          "The rule is missing");
    }
    assertFails(
        fixture.withKey.verify(file.text().replaceFirst("\\{", "{\"amount\": 1,")), "no member");
  }

  /** The decider's own key writes these rows, so only the links can show the fault. */
  @ParameterizedTest
  @CsvSource({
    "confirmation, cites another permit",
    "params_json, cites another action",
    "resumes_audit_id, another caller or another action",
    "granted_by, Fewer people",
    "needs, Fewer people",
    "no approval, used none"
  })
  void aSignedRowThatBorrowsFromAnotherDecisionFails(String borrowed, String fault) {
    long other = fixture.paid("other");
    Decision permitted =
        borrowed.equals("params_json") ? fixture.ask("a", 5, 0) : fixture.approved("a");
    String confirmation =
        fixture.confirmation(permitted, "a", borrowed.equals("params_json") ? 5 : 500, true);
    long forged =
        fixture
            .base
            .store()
            .write(
                transaction -> {
                  Map<String, Object> intent = members(transaction.row(permitted.id()));
                  Map<String, Object> report = members(transaction.row(other + 1));
                  Object theirs = report.put("confirmation", confirmation);
                  switch (borrowed) {
                    case "confirmation" -> report.put(borrowed, theirs);
                    case "params_json" -> intent.put(borrowed, "{\"payee\":\"a\",\"amount\":6}");
                    case "resumes_audit_id" -> intent.put(borrowed, other - 3);
                    case "granted_by" -> intent.put(borrowed, List.of("finance-1"));
                    case "needs" -> intent.remove(borrowed);
                    default -> intent.remove("resumes_audit_id");
                  }
                  long seq = transaction.append(LedgerRow.Kind.EXEC_INTENT, intent).seq();
                  report.putAll(Map.of("parent_id", seq, "request_id", intent.get("request_id")));
                  transaction.change(
                      "UPDATE boundpermit_request SET result_seq = ? WHERE request_id = ?",
                      transaction.append(LedgerRow.Kind.EXEC_RESULT, report).seq(),
                      intent.get("request_id"));
                  return seq;
                });
    assertFails(fixture.withKey.verify(fixture.evidence(forged)), fault);
  }

  private static Map<String, Object> members(LedgerRow row) {
    Map<String, Object> members = new HashMap<>(row.members());
    members.keySet().removeAll(Set.of("seq", "prevHash", "hash", "sig"));
    return members;
  }

  @Test
  void theReleasesRowsAreProvenAndTheirRuleOnlyWithTheWholePolicies() throws IOException {
    Path file =
        Files.copy(
            Path.of("src/test/resources/decider-1-every-state.db"),
            fixture.base.folder.resolve("old.db"));
    try (Decider old = fixture.base.node().sqlite(file)) {
      Anchor anchor = old.anchors().sign(EvidenceFixture.ORIGIN);
      ProofVerifier verifier = ProofVerifier.of(List.of()).against(anchor);
      for (long row = 1; row <= 36; row++) {
        assertThat(verifier.verify(old.proofs().row(row, anchor).orElseThrow()).state())
            .isEqualTo(Assurance.VERIFIED);
        if (old.proofs().callerOf(row).isPresent()) {
          ProofReport own =
              verifier.verify(old.proofs().evidence(row, anchor, Proofs.Disclosure.OWN_RULE));
          ProofReport all =
              verifier.verify(old.proofs().evidence(row, anchor, Proofs.Disclosure.ALL_POLICIES));
          assertThat(List.of(own.state(), all.state()))
              .as("%s %s", own, all)
              .containsOnly(Assurance.VERIFIED);
          assertThat(names(own, ProofCheck.Result.NOT_PROVEN)).contains("rule");
          assertThat(own.story().orElseThrow().toString()).doesNotContain("tier 1", "tier 2");
          assertThat(names(all, ProofCheck.Result.VERIFIED)).contains("rule", "version");
        }
      }
      assertThat(old.proofs().callerOf(25)).isPresent();
    }
  }
}
