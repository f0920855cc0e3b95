package dev.boundpermit.decider.internal.engine;

import static dev.boundpermit.decider.DeciderException.Kind.CONFLICT;
import static dev.boundpermit.decider.DeciderException.Kind.INVALID;
import static dev.boundpermit.decider.DeciderException.Kind.NOT_FOUND;
import static dev.boundpermit.decider.DeciderFixture.refuses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.Report;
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
      DeciderFixture.with(
          DeciderFixture.STATUS_CHECKED,
          "confirmed_by: [" + recipient.verificationKey().toJwk() + ']');
  @AutoClose private final DeciderFixture fixture = new DeciderFixture(policies);
  private final Decider decider = fixture.decider;

  /** Each call is a new recipient, which fetches the list afresh. */
  private Verdict present(Decision decision, String body, SigningKey confirmer) {
    Request.Builder request =
        Request.builder("POST", "payments.example", "/pay")
            .header("Content-Type", "application/json")
            .body(body.getBytes(UTF_8));
    RequestSigner.of(fixture.presenter)
        .withClock(fixture.clock)
        .fields(
            "POST",
            URI.create(DeciderFixture.AUDIENCE + "/pay"),
            body.getBytes(UTF_8),
            decision.permit().orElseThrow())
        .forEach(request::header);
    return PermitVerifier.builder()
        .trust(
            Trust.builder(DeciderFixture.AUDIENCE)
                .actionType(ActionType.builder("pay/1", "POST /pay").build())
                .issuer(
                    TrustedIssuer.builder(DeciderFixture.ISSUER)
                        .key(fixture.key.verificationKey())
                        .statusUriPrefix(URI.create(DeciderFixture.ISSUER + "/status/"))
                        .mayGrant("pay/1")
                        .build())
                .presenterKey(fixture.presenter.verificationKey())
                .build())
        .fetcher(fetch -> decider.statusList(0).orElseThrow().getBytes(UTF_8))
        .store(MemoryConsumeStore.create())
        .confirmationKey(confirmer)
        .clock(fixture.clock)
        .build()
        .verify(request.build());
  }

  private Verdict present(Decision decision) {
    return present(decision, "{\"amount\":40}", recipient);
  }

  private Decision report(Decision decision, Report.Outcome outcome, Response answer) {
    return decider.report(
        DeciderFixture.AGENT,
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
    Decision first = fixture.decide(fixture.request(40).id(id).presenterId("agent-7"));
    Verified verified = (Verified) present(first);
    assertThat(verified.permit().claims())
        .containsEntry("policy_version", decider.versions().current().version())
        .containsEntry("sub", "agent-7")
        .containsEntry("tier", Map.of("nominal", BigInteger.TWO, "effective", BigInteger.TWO));
    assertThat(verified.permit().id()).hasSize(22);
    assertThat(fixture.decide(fixture.request(40).id(id)).permit()).isEqualTo(first.permit());
    assertThat(
            report(first, Report.Outcome.SUCCESS, verified.effected("t-1", EMPTY).response())
                .kind())
        .isEqualTo(Decision.Kind.EXECUTED);
    assertThat(fixture.decide(fixture.request(40).id(id)).permit()).isEmpty();
  }

  @Test
  void aRepeatGetsNoPermitUnderTheKillSwitchNorOneThatIsRevokedOrReleased() {
    ActionRequest.Builder revoked = fixture.request(1).id(UUID.randomUUID());
    fixture.decide(revoked);
    decider
        .versions()
        .ratify(PolicySet.parse(policies.replace("currentness: status-checked", "")), "admin");
    assertThat(fixture.decide(revoked).permit()).isEmpty();
    assertThat(fixture.decide(revoked).detail()).contains("revoked");

    ActionRequest.Builder request = fixture.request(1).id(UUID.randomUUID());
    Decision first = fixture.decide(request);
    decider.setKillSwitch(true, "admin");
    assertThat(fixture.decide(request).kind()).isEqualTo(Decision.Kind.PENDING);
    assertThat(fixture.decide(request).permit()).isEmpty();
    decider.setKillSwitch(false, "admin");
    assertThat(fixture.decide(request).permit()).isPresent().isEqualTo(first.permit());
    decider.forceRelease(first.id(), "admin");
    assertThat(fixture.decide(request).permit()).isEmpty();
    fixture.assertConsistent();
  }

  @ParameterizedTest
  @CsvSource({"false,ceo,agent-7", "false,,agent-7", "true,ceo,ceo", "true,,agent-7"})
  void onlyAGatewayNamesAnotherSubject(boolean isGateway, String named, String subject) {
    Caller caller = isGateway ? DeciderFixture.AGENT.asGateway() : DeciderFixture.AGENT;
    ActionRequest.Builder request =
        named == null ? fixture.request(40) : fixture.request(40).presenterId(named);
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
    decider
        .versions()
        .ratify(PolicySet.parse(DeciderFixture.with(DeciderFixture.STATUS_CHECKED)), "admin");
    fixture.report(fixture.pay(10), Report.Outcome.NOT_ATTEMPTED);
    decider.report(
        DeciderFixture.AGENT,
        Report.of(fixture.pay(20).id(), Report.Outcome.FAILURE).withNoEffect());
    Decision unchecked = fixture.pay(40);
    report(unchecked, Report.Outcome.NOT_ATTEMPTED, nothingDone(unchecked));
    assertThat(fixture.pay(31).budget().orElseThrow().consumed()).isEqualByComparingTo("70");
  }

  private Response nothingDone(Decision decision) {
    return ((Verified) present(decision)).nothingDone(EMPTY).response();
  }

  @ParameterizedTest
  @CsvSource({"TIMEOUT,0", "FAILURE,0", "NOT_ATTEMPTED,0", "TIMEOUT,7200", ",7200"})
  void aConfirmationReleasesOnceAfterDoubtAndAfterTheHour(Report.Outcome earlier, int seconds) {
    Decision decision = fixture.pay(40);
    fixture.pay(10);
    Response refusal = nothingDone(decision);
    Response inconclusive = ((Refused) present(decision, "{\"amount\":41}", recipient)).response();
    if (earlier != null) {
      fixture.report(decision, earlier);
    }
    fixture.now = fixture.now.plusSeconds(seconds);
    refuses(NOT_FOUND, "no pending", () -> fixture.report(decision, Report.Outcome.NOT_ATTEMPTED));
    refuses(INVALID, "shows neither", () -> report(decision, Report.Outcome.FAILURE, inconclusive));
    assertThat(fixture.spent("pay.eur_day")).isEqualByComparingTo("50");
    report(decision, Report.Outcome.FAILURE, refusal);
    refuses(NOT_FOUND, "no pending", () -> report(decision, Report.Outcome.FAILURE, refusal));
    refuses(CONFLICT, "already", () -> decider.forceRelease(decision.id(), "admin"));
    assertThat(fixture.spent("pay.eur_day")).isEqualByComparingTo("10");
    fixture.assertConsistent();
  }

  @Test
  void itReleasesNothingAfterAnAdminHasOrAfterASuccess() {
    Decision released = fixture.pay(40);
    Decision succeeded = fixture.pay(40);
    Map<Decision, Response> refusals =
        Map.of(released, nothingDone(released), succeeded, nothingDone(succeeded));
    fixture.report(released, Report.Outcome.TIMEOUT);
    decider.forceRelease(released.id(), "admin");
    fixture.report(succeeded, Report.Outcome.SUCCESS);
    refusals.forEach(
        (decision, refusal) ->
            refuses(
                NOT_FOUND, "no pending", () -> report(decision, Report.Outcome.FAILURE, refusal)));
    assertThat(fixture.spent("pay.eur_day")).isEqualByComparingTo("40");
  }

  @Test
  void aLateConfirmationOfTheEffectEndsTheDoubt() {
    ActionRequest.Builder request = fixture.request(40).id(UUID.randomUUID());
    Decision paid = fixture.decide(request);
    Response effected = ((Verified) present(paid)).effected("t-1", EMPTY).response();
    fixture.report(paid, Report.Outcome.TIMEOUT);
    report(paid, Report.Outcome.SUCCESS, effected);
    assertThat(fixture.decide(request).kind()).isEqualTo(Decision.Kind.EXECUTED);
    refuses(CONFLICT, "success", () -> decider.forceRelease(paid.id(), "admin"));
    fixture.assertConsistent();
  }

  @Test
  void aLongValueLeavesTheShortOnesBesideItInThePermit() {
    Map<String, Object> params =
        Map.of("amount", 40, "fee", Map.of("value", "1.00", "note", "x".repeat(2000)));
    Verified verified =
        (Verified)
            present(
                fixture.decide(fixture.request(40).params(params)),
                JsonWriter.compact(params),
                recipient);
    assertThat(JsonWriter.compact(verified.permit().claims().get("authorization_details")))
        .contains("\"fee\":{\"value\":\"1.00\"}");
  }

  @Test
  void anApprovalMintsToo() {
    decider.versions().ratify(PolicySet.parse(policies.replace("tier: 2", "tier: 3")), "admin");
    assertThat(present(decider.approvals().approve(fixture.pay(40).id(), "admin")))
        .isInstanceOf(Verified.class);
  }

  @Test
  void theKillSwitchRevokesForGood() {
    Decision out = fixture.pay(40);
    assertThat(decider.setKillSwitch(true, "admin")).isOne();
    decider.setKillSwitch(false, "admin");
    assertThat(((Refused) present(out)).reason().code()).isEqualTo("stale-policy");
    assertThat(present(fixture.pay(40))).isInstanceOf(Verified.class);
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
    Decision out = fixture.pay(40);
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
        DeciderFixture.AGENT.tiedTo(
            "agent-7", List.of(fixture.presenter.verificationKey().thumbprint()));
    assertThat(decider.decide(tied, fixture.request(40).presenterId("boss").build()).reason())
        .isEqualTo(Reason.PRESENT_BOUND);
    assertThat(
            decider
                .decide(
                    tied,
                    fixture
                        .request(40)
                        .presenterThumbprint(recipient.verificationKey().thumbprint())
                        .build())
                .reason())
        .isEqualTo(Reason.PRESENT_BOUND);
    ActionRequest bare =
        ActionRequest.builder("pay")
            .params(Map.of("amount", 40))
            .audience(DeciderFixture.AUDIENCE)
            .build();
    assertThat(((Verified) present(decider.decide(tied, bare))).permit().subject())
        .isEqualTo("agent-7");
  }

  @Test
  void whereNoPermitCanBeMintedNothingIsSpent() {
    assertThat(
            fixture
                .decide(
                    ActionRequest.builder("pay")
                        .params(Map.of("amount", 1))
                        .audience(DeciderFixture.AUDIENCE))
                .detail())
        .contains("presenter_key_thumbprint");
    try (Decider nameless = Decider.builder().key(fixture.key).sqlite(fixture.file());
        Decider listless =
            Decider.builder()
                .key(fixture.key)
                .issuer(DeciderFixture.ISSUER)
                .sqlite(fixture.file())) {
      Decision denied = nameless.decide(DeciderFixture.AGENT, fixture.request(1).build());
      assertThat(denied.detail()).contains("no issuer");
      assertThat(denied.reference()).isEmpty();
      assertThat(listless.decide(DeciderFixture.AGENT, fixture.request(1).build()).detail())
          .contains("no public address");
    }
    refuses(
        INVALID,
        "letter case",
        () -> fixture.decide(fixture.request(1).params(Map.of("amount", 1, "to", "a", "TO", "b"))));
    assertThat(fixture.spent("pay.rate")).isZero();
  }

  @Test
  void onlyTheRecipientsRefusalAtStep13Releases() {
    Decision unconfirmed = fixture.pay(10);
    assertThat(fixture.report(unconfirmed, Report.Outcome.NOT_ATTEMPTED).detail())
        .contains("stays spent");
    Decision early = fixture.pay(10);
    assertThat(
            report(early, Report.Outcome.NOT_ATTEMPTED, ((Refused) present(early)).response())
                .detail())
        .contains("stays spent");
    Decision refused = fixture.pay(40);
    assertThat(
            report(
                    refused,
                    Report.Outcome.NOT_ATTEMPTED,
                    ((Verified) present(refused)).nothingDone(EMPTY).response())
                .detail())
        .endsWith("is released");
    assertThat(fixture.spent("pay.eur_day")).isEqualByComparingTo("20");
  }

  @Test
  void aReportThatContradictsItsConfirmationIsRejectedAndMayBeMadeAgain() {
    Decision paid = fixture.pay(40);
    Response effected = ((Verified) present(paid)).effected("t-1", EMPTY).response();
    Response forged =
        ((Verified) present(paid, "{\"amount\":40}", fixture.presenter))
            .nothingDone(EMPTY)
            .response();
    Response anothers = ((Verified) present(fixture.pay(40))).nothingDone(EMPTY).response();
    refuses(INVALID, "says effected", () -> report(paid, Report.Outcome.NOT_ATTEMPTED, effected));
    refuses(INVALID, "no listed key", () -> report(paid, Report.Outcome.NOT_ATTEMPTED, forged));
    refuses(INVALID, "does not cite", () -> report(paid, Report.Outcome.NOT_ATTEMPTED, anothers));
    assertThat(report(paid, Report.Outcome.SUCCESS, effected).kind())
        .isEqualTo(Decision.Kind.EXECUTED);
    assertThat(fixture.spent("pay.eur_day")).isEqualByComparingTo("80");
  }

  @Test
  void droppingConfirmedByDoesNotFreeThePermitsThatAreOut() {
    Decision out = fixture.pay(40);
    Response refusal = nothingDone(out);
    decider.versions().ratify(PolicySet.parse(DeciderFixture.POLICIES), "admin");
    assertThat(fixture.report(out, Report.Outcome.NOT_ATTEMPTED).detail()).contains("stays spent");
    report(out, Report.Outcome.NOT_ATTEMPTED, refusal);
    assertThat(fixture.spent("pay.eur_day")).isZero();
  }

  @Test
  void anAdminWaitsForThePermitToEndOrForcesIt() {
    Decision waited = fixture.pay(10);
    Decision forced = fixture.pay(40);
    refuses(
        DeciderException.Kind.CONFLICT,
        "could be used until",
        () -> decider.release(waited.id(), "admin"));
    decider.forceRelease(forced.id(), "admin");
    assertThat(present(forced)).isInstanceOf(Refused.class);
    fixture.now = fixture.now.plusSeconds(240);
    decider.release(waited.id(), "admin");
    assertThat(fixture.spent("pay.eur_day")).isZero();
  }

  @Test
  void aNodeSaysWhichRulesItCannotServe() {
    assertThat(decider.notices()).singleElement().asString().contains("new database");
    try (Decider nameless = Decider.builder().sqlite(fixture.file())) {
      assertThat(nameless.notices())
          .containsExactly(
              "\"pay\" is always denied here: its permit needs an issuer name and a key");
    }
  }

  @Test
  void aRatificationRevokesWhereAFloorMovesToAnotherEffect() {
    String two = policies.replace("effects: [money]", "effects: [money, other]");
    decider.versions().ratify(PolicySet.parse(two + "  other: {}\n"), "admin");
    Decision out = fixture.pay(40);
    decider
        .versions()
        .ratify(PolicySet.parse(two.replace("money: {", "other: {") + "  money: {}\n"), "admin");
    assertThat(present(out)).isInstanceOf(Refused.class);
  }
}
