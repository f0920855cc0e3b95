package dev.boundpermit.decider;

import static dev.boundpermit.decider.DeciderException.Kind.CONFLICT;
import static dev.boundpermit.decider.DeciderException.Kind.INVALID;
import static dev.boundpermit.decider.DeciderException.Kind.NOT_FOUND;
import static dev.boundpermit.decider.Office.refuses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.math.BigInteger;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PermitsTest {
  private static final Response EMPTY = Response.json(200, "{}");

  private final SigningKey recipient = SigningKey.generate();
  private final String policies =
      Office.with(
          Office.STATUS_CHECKED, "confirmed_by: [" + recipient.verificationKey().toJwk() + ']');
  @AutoClose private final Office office = new Office(policies);
  private final Decider decider = office.decider;

  /** Each call is a new recipient, which fetches the list afresh. */
  private Verdict present(Decision decision, String body, SigningKey confirmer) {
    Request.Builder request =
        Request.builder("POST", "payments.example", "/pay")
            .header("Content-Type", "application/json")
            .body(body.getBytes(UTF_8));
    RequestSigner.of(office.presenter)
        .withClock(office.clock)
        .fields(
            "POST",
            URI.create(Office.AUDIENCE + "/pay"),
            body.getBytes(UTF_8),
            decision.permit().orElseThrow())
        .forEach(request::header);
    return PermitVerifier.builder()
        .trust(
            Trust.builder(Office.AUDIENCE)
                .actionType(ActionType.builder("pay/1", "POST /pay").build())
                .issuer(
                    TrustedIssuer.builder(Office.ISSUER)
                        .key(office.key.verificationKey())
                        .statusUriPrefix(URI.create(Office.ISSUER + "/status/"))
                        .mayGrant("pay/1")
                        .build())
                .presenterKey(office.presenter.verificationKey())
                .build())
        .fetcher(fetch -> decider.statusList(0).orElseThrow().getBytes(UTF_8))
        .store(MemoryConsumeStore.create())
        .confirmationKey(confirmer)
        .clock(office.clock)
        .build()
        .verify(request.build());
  }

  private Verdict present(Decision decision) {
    return present(decision, "{\"amount\":40}", recipient);
  }

  private Decision report(Decision decision, Report.Outcome outcome, Response answer) {
    return decider.report(
        Office.AGENT,
        Report.of(decision.id(), outcome)
            .withConfirmation(
                answer.headers().entrySet().stream()
                    .filter(field -> field.getKey().equalsIgnoreCase("AADP-Confirmation"))
                    .findFirst()
                    .orElseThrow()
                    .getValue()
                    .get(0)));
  }

  @Test
  void thePermitVerifiesAndARepeatGetsItBackUntilItIsReported() {
    UUID id = UUID.randomUUID();
    Decision first = office.decide(office.request(40).id(id).presenterId("agent-7"));
    Verified verified = (Verified) present(first);
    assertThat(verified.permit().claims())
        .containsEntry("policy_version", decider.versions().current().version())
        .containsEntry("sub", "agent-7")
        .containsEntry("tier", Map.of("nominal", BigInteger.TWO, "effective", BigInteger.TWO));
    assertThat(verified.permit().id()).hasSize(22);
    assertThat(office.decide(office.request(40).id(id)).permit()).isEqualTo(first.permit());
    assertThat(
            report(first, Report.Outcome.SUCCESS, verified.effected("t-1", EMPTY).response())
                .kind())
        .isEqualTo(Decision.Kind.EXECUTED);
    assertThat(office.decide(office.request(40).id(id)).permit()).isEmpty();
  }

  @Test
  void aRepeatGetsNoPermitUnderTheKillSwitchNorOneThatIsRevokedOrReleased() {
    ActionRequest.Builder revoked = office.request(1).id(UUID.randomUUID());
    office.decide(revoked);
    decider
        .versions()
        .ratify(PolicySet.parse(policies.replace("currentness: status-checked", "")), "admin");
    assertThat(office.decide(revoked).permit()).isEmpty();
    assertThat(office.decide(revoked).detail()).contains("revoked");

    ActionRequest.Builder request = office.request(1).id(UUID.randomUUID());
    Decision first = office.decide(request);
    decider.setKillSwitch(true, "admin");
    assertThat(office.decide(request).kind()).isEqualTo(Decision.Kind.PENDING);
    assertThat(office.decide(request).permit()).isEmpty();
    decider.setKillSwitch(false, "admin");
    assertThat(office.decide(request).permit()).isPresent().isEqualTo(first.permit());
    decider.forceRelease(first.id(), "admin");
    assertThat(office.decide(request).permit()).isEmpty();
    office.assertConsistent();
  }

  @ParameterizedTest
  @CsvSource({"false,ceo,agent-7", "false,,agent-7", "true,ceo,ceo", "true,,agent-7"})
  void onlyAGatewayNamesAnotherSubject(boolean isGateway, String named, String subject) {
    Caller caller = isGateway ? Office.AGENT.asGateway() : Office.AGENT;
    ActionRequest.Builder request =
        named == null ? office.request(40) : office.request(40).presenterId(named);
    Decision direct = decider.decide(caller, request.build());
    assertThat(((Verified) present(direct)).permit().subject()).isEqualTo(subject);
    assertThat(direct.detail().contains("only a gateway")).isEqualTo(!isGateway && named != null);
    decider.versions().ratify(PolicySet.parse(policies.replace("tier: 2", "tier: 3")), "admin");
    Decision approved =
        decider.approvals().approve(decider.decide(caller, request.build()).id(), "admin");
    assertThat(((Verified) present(approved)).permit().subject()).isEqualTo(subject);
  }

  @Test
  void withNoConfirmedByNoReportReleasesTheMoneyOfAPermit() {
    decider.versions().ratify(PolicySet.parse(Office.with(Office.STATUS_CHECKED)), "admin");
    office.report(office.pay(10), Report.Outcome.NOT_ATTEMPTED);
    decider.report(
        Office.AGENT, Report.of(office.pay(20).id(), Report.Outcome.FAILURE).withNoEffect());
    Decision unchecked = office.pay(40);
    report(unchecked, Report.Outcome.NOT_ATTEMPTED, nothingDone(unchecked));
    assertThat(office.pay(31).budget().orElseThrow().consumed()).isEqualByComparingTo("70");
  }

  private Response nothingDone(Decision decision) {
    return ((Verified) present(decision)).nothingDone(EMPTY).response();
  }

  @ParameterizedTest
  @CsvSource({"TIMEOUT,0", "FAILURE,0", "NOT_ATTEMPTED,0", "TIMEOUT,7200", ",7200"})
  void aConfirmationReleasesOnceAfterDoubtAndAfterTheHour(Report.Outcome earlier, int seconds) {
    Decision decision = office.pay(40);
    office.pay(10);
    Response refusal = nothingDone(decision);
    Response inconclusive = ((Refused) present(decision, "{\"amount\":41}", recipient)).response();
    if (earlier != null) {
      office.report(decision, earlier);
    }
    office.now = office.now.plusSeconds(seconds);
    refuses(NOT_FOUND, "no pending", () -> office.report(decision, Report.Outcome.NOT_ATTEMPTED));
    refuses(INVALID, "shows neither", () -> report(decision, Report.Outcome.FAILURE, inconclusive));
    assertThat(office.spent("pay.eur_day")).isEqualByComparingTo("50");
    report(decision, Report.Outcome.FAILURE, refusal);
    refuses(NOT_FOUND, "no pending", () -> report(decision, Report.Outcome.FAILURE, refusal));
    refuses(CONFLICT, "already", () -> decider.forceRelease(decision.id(), "admin"));
    assertThat(office.spent("pay.eur_day")).isEqualByComparingTo("10");
    office.assertConsistent();
  }

  @Test
  void itReleasesNothingAfterAnAdminHasOrAfterASuccess() {
    Decision released = office.pay(40);
    Decision succeeded = office.pay(40);
    Map<Decision, Response> refusals =
        Map.of(released, nothingDone(released), succeeded, nothingDone(succeeded));
    office.report(released, Report.Outcome.TIMEOUT);
    decider.forceRelease(released.id(), "admin");
    office.report(succeeded, Report.Outcome.SUCCESS);
    refusals.forEach(
        (decision, refusal) ->
            refuses(
                NOT_FOUND, "no pending", () -> report(decision, Report.Outcome.FAILURE, refusal)));
    assertThat(office.spent("pay.eur_day")).isEqualByComparingTo("40");
  }

  @Test
  void aLateConfirmationOfTheEffectEndsTheDoubt() {
    ActionRequest.Builder request = office.request(40).id(UUID.randomUUID());
    Decision paid = office.decide(request);
    Response effected = ((Verified) present(paid)).effected("t-1", EMPTY).response();
    office.report(paid, Report.Outcome.TIMEOUT);
    report(paid, Report.Outcome.SUCCESS, effected);
    assertThat(office.decide(request).kind()).isEqualTo(Decision.Kind.EXECUTED);
    refuses(CONFLICT, "success", () -> decider.forceRelease(paid.id(), "admin"));
    office.assertConsistent();
  }

  @Test
  void aLongValueLeavesTheShortOnesBesideItInThePermit() {
    Map<String, Object> params =
        Map.of("amount", 40, "fee", Map.of("value", "1.00", "note", "x".repeat(2000)));
    Verified verified =
        (Verified)
            present(
                office.decide(office.request(40).params(params)),
                JsonWriter.compact(params),
                recipient);
    assertThat(JsonWriter.compact(verified.permit().claims().get("authorization_details")))
        .contains("\"fee\":{\"value\":\"1.00\"}");
  }

  @Test
  void anApprovalMintsToo() {
    decider.versions().ratify(PolicySet.parse(policies.replace("tier: 2", "tier: 3")), "admin");
    assertThat(present(decider.approvals().approve(office.pay(40).id(), "admin")))
        .isInstanceOf(Verified.class);
  }

  @Test
  void theKillSwitchRevokesForGood() {
    Decision out = office.pay(40);
    assertThat(decider.setKillSwitch(true, "admin")).isOne();
    decider.setKillSwitch(false, "admin");
    assertThat(((Refused) present(out)).reason().code()).isEqualTo("stale-policy");
    assertThat(present(office.pay(40))).isInstanceOf(Verified.class);
    assertThat(decider.statusList(1)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "max: 90,max: 80,1",
    "min_tier: 1,min_tier: 2,1",
    "action_type: pay,action_type: gone,1",
    "'undo, tier: 1','undo, tier: 3',0"
  })
  void aRatificationRevokesWhereTheRuleOrItsEffectChanges(
      String before, String after, int revoked) {
    Decision out = office.pay(40);
    assertThat(
            decider
                .versions()
                .ratify(PolicySet.parse(policies.replace(before, after)), "admin")
                .revoked())
        .isEqualTo(revoked);
    assertThat(present(out)).isInstanceOf(revoked == 0 ? Verified.class : Refused.class);
  }

  @Test
  void aTiedCallerGetsPermitsForItsPresenterAlone() {
    Caller tied =
        Office.AGENT.tiedTo("agent-7", List.of(office.presenter.verificationKey().thumbprint()));
    assertThat(decider.decide(tied, office.request(40).presenterId("boss").build()).reason())
        .isEqualTo(Reason.PRESENT_BOUND);
    assertThat(
            decider
                .decide(
                    tied,
                    office
                        .request(40)
                        .presenterThumbprint(recipient.verificationKey().thumbprint())
                        .build())
                .reason())
        .isEqualTo(Reason.PRESENT_BOUND);
    ActionRequest bare =
        ActionRequest.builder("pay").params(Map.of("amount", 40)).audience(Office.AUDIENCE).build();
    assertThat(((Verified) present(decider.decide(tied, bare))).permit().subject())
        .isEqualTo("agent-7");
  }

  @Test
  void whereNoPermitCanBeMintedNothingIsSpent() {
    assertThat(
            office
                .decide(
                    ActionRequest.builder("pay")
                        .params(Map.of("amount", 1))
                        .audience(Office.AUDIENCE))
                .detail())
        .contains("presenter_key_thumbprint");
    try (Decider nameless = Decider.builder().key(office.key).sqlite(office.file());
        Decider listless =
            Decider.builder().key(office.key).issuer(Office.ISSUER).sqlite(office.file())) {
      Decision denied = nameless.decide(Office.AGENT, office.request(1).build());
      assertThat(denied.detail()).contains("no issuer");
      assertThat(denied.reference()).isEmpty();
      assertThat(listless.decide(Office.AGENT, office.request(1).build()).detail())
          .contains("no public address");
    }
    refuses(
        INVALID,
        "letter case",
        () -> office.decide(office.request(1).params(Map.of("amount", 1, "to", "a", "TO", "b"))));
    assertThat(office.spent("pay.rate")).isZero();
  }

  @Test
  void onlyTheRecipientsRefusalAtStep13Releases() {
    Decision unconfirmed = office.pay(10);
    assertThat(office.report(unconfirmed, Report.Outcome.NOT_ATTEMPTED).detail())
        .contains("stays spent");
    Decision early = office.pay(10);
    assertThat(
            report(early, Report.Outcome.NOT_ATTEMPTED, ((Refused) present(early)).response())
                .detail())
        .contains("stays spent");
    Decision refused = office.pay(40);
    assertThat(
            report(
                    refused,
                    Report.Outcome.NOT_ATTEMPTED,
                    ((Verified) present(refused)).nothingDone(EMPTY).response())
                .detail())
        .endsWith("is released");
    assertThat(office.spent("pay.eur_day")).isEqualByComparingTo("20");
  }

  @Test
  void aReportThatItsConfirmationDoesNotBearOutIsRejectedAndMayBeMadeAgain() {
    Decision paid = office.pay(40);
    Response effected = ((Verified) present(paid)).effected("t-1", EMPTY).response();
    Response forged =
        ((Verified) present(paid, "{\"amount\":40}", office.presenter))
            .nothingDone(EMPTY)
            .response();
    Response anothers = ((Verified) present(office.pay(40))).nothingDone(EMPTY).response();
    refuses(INVALID, "says effected", () -> report(paid, Report.Outcome.NOT_ATTEMPTED, effected));
    refuses(INVALID, "no listed key", () -> report(paid, Report.Outcome.NOT_ATTEMPTED, forged));
    refuses(INVALID, "does not cite", () -> report(paid, Report.Outcome.NOT_ATTEMPTED, anothers));
    assertThat(report(paid, Report.Outcome.SUCCESS, effected).kind())
        .isEqualTo(Decision.Kind.EXECUTED);
    assertThat(office.spent("pay.eur_day")).isEqualByComparingTo("80");
  }

  @Test
  void droppingConfirmedByDoesNotFreeThePermitsThatAreOut() {
    Decision out = office.pay(40);
    Response refusal = nothingDone(out);
    decider.versions().ratify(PolicySet.parse(Office.POLICIES), "admin");
    assertThat(office.report(out, Report.Outcome.NOT_ATTEMPTED).detail()).contains("stays spent");
    report(out, Report.Outcome.NOT_ATTEMPTED, refusal);
    assertThat(office.spent("pay.eur_day")).isZero();
  }

  @Test
  void anAdminWaitsForThePermitToEndOrForcesIt() {
    Decision waited = office.pay(10);
    Decision forced = office.pay(40);
    refuses(
        DeciderException.Kind.CONFLICT,
        "could be used until",
        () -> decider.release(waited.id(), "admin"));
    decider.forceRelease(forced.id(), "admin");
    assertThat(present(forced)).isInstanceOf(Refused.class);
    office.now = office.now.plusSeconds(240);
    decider.release(waited.id(), "admin");
    assertThat(office.spent("pay.eur_day")).isZero();
  }

  @Test
  void aNodeSaysWhichRulesItCannotServe() {
    assertThat(decider.notices()).singleElement().asString().contains("new database");
    try (Decider nameless = Decider.builder().sqlite(office.file())) {
      assertThat(nameless.notices())
          .containsExactly(
              "\"pay\" is always denied here: its permit needs an issuer name and a key");
    }
  }

  @Test
  void aRatificationRevokesWhereAFloorMovesToAnotherEffect() {
    String two = policies.replace("effects: [money]", "effects: [money, other]");
    decider.versions().ratify(PolicySet.parse(two + "  other: {}\n"), "admin");
    Decision out = office.pay(40);
    decider
        .versions()
        .ratify(PolicySet.parse(two.replace("money: {", "other: {") + "  money: {}\n"), "admin");
    assertThat(present(out)).isInstanceOf(Refused.class);
  }
}
