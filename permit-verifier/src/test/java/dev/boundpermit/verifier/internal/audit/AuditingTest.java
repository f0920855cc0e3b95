package dev.boundpermit.verifier.internal.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.AuditSink;
import dev.boundpermit.core.audit.MemoryAuditSink;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import dev.boundpermit.verifier.AuditFailure;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.testing.LogCapture;
import dev.boundpermit.verifier.testing.TestClock;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AuditingTest {
  private static final Response PAID = Response.json(201, "{}");

  private final TestClock time = new TestClock();
  private final MemoryAuditSink log = MemoryAuditSink.create();
  private final AtomicBoolean failing = new AtomicBoolean();
  private final AuditSink flaky =
      event -> {
        if (failing.get()) {
          throw new IOException("the disk is full");
        }
        log.record(event);
      };
  private final PermitVerifier.Builder builder =
      TestVerifiers.of(time.draft()).clock(time).confirmationKey(SigningKey.generate());

  @Test
  void aVerificationItsRulesAndItsCompletionEachHaveAnEvent() {
    PermitVerifier verifier =
        builder.audit(log).rule("payee", "3", Mode.ENFORCE, call -> true).build();
    RequestDraft draft = time.draft();
    Verified verified = (Verified) verifier.verify(draft.wire().request());
    assertThat(column("ruleId")).containsExactly("payee", "boundpermit.verify");
    Response response = verified.effected("t-1", PAID).response();
    assertThat(log.events().get(1).members())
        .containsAllEntriesOf(
            Map.of(
                "at",
                "2026-09-21T14:13:25.000Z",
                "outcome",
                "verified",
                "step",
                BigInteger.valueOf(13),
                "issuer",
                Baseline.ISSUER,
                "permitId",
                draft.claims.get("jti"),
                "permitDigest",
                Encodings.digest(Encodings.utf8(draft.token())),
                "contentDigest",
                draft.wire().get("Content-Digest"),
                "actionDigest",
                draft.claims.get("action_digest"),
                "signatureBaseDigest",
                Encodings.digest(Encodings.utf8(draft.signatureBase(draft.wire()))),
                "trustVersion",
                verifier.trust().version()));
    assertThat(log.events().get(1).members()).containsEntry("subject", "agent-7");
    assertThat(log.events().get(2).members())
        .containsAllEntriesOf(Map.of("outcome", "effected", "actionId", "t-1", "stored", "yes"));
    assertThat(response.headers().get("AADP-Confirmation"))
        .containsExactly(column("confirmation").get(2));
    assertThat(Set.copyOf(column("requestId"))).hasSize(1);
    assertThat(verifier.verify(draft.wire().request())).isInstanceOf(Repeat.class);
    assertThat(column("outcome")).endsWith("repeat");
  }

  @Test
  void noTokenBodyOrKeyGoesIn() {
    PermitVerifier verifier =
        builder
            .audit(log)
            .localPolicy(
                call -> {
                  throw new IOException(call.action().toJson());
                })
            .build();
    for (RequestDraft draft :
        List.of(
            time.draft(),
            time.draft().decided("{}"),
            time.draft().body("{webshop"),
            time.draft().entry("amount_eur", "webshop"),
            time.draft().sent(wire -> wire.method = "PUT"))) {
      assertThat(verifier.verify(draft.wire().request())).isNotInstanceOf(Verified.class);
      assertThat(log.events().toString())
          .doesNotContain(
              "webshop",
              "40.00",
              draft.token().split("\\.", -1)[2],
              (String) TestKey.AGENT.jwk().get("x"));
    }
    assertThat(column("reason"))
        .containsExactly(
            "java.io.IOException",
            "local-policy",
            "action-mismatch",
            "action-mismatch",
            "issuer-out-of-scope",
            "request-signature-invalid");
  }

  @Test
  void unauthenticatedClaimsAreMarkedBoundedAndCannotBreakTheLog() {
    PermitVerifier verifier = builder.audit(log).build();
    RequestDraft draft = time.draft().claim("iss", "ISS" + "x".repeat(5000));
    draft.payloadBytes = json -> Encodings.utf8(json.replace("ISS", "\\ud800\\n"));
    assertThat(TestVerifiers.brief(verifier.verify(draft.wire().request())))
        .isEqualTo("refused 2 issuer-unknown");
    assertThat(column("claimedIssuer").get(0)).startsWith("?\nxx").hasSize(259);
    assertThat(log.events().get(0).members())
        .doesNotContainKey("issuer")
        .containsEntry("rescued", true);
  }

  @Test
  void aFailingLogStopsRequestsBeforeTheyAreUsedUp() {
    PermitVerifier verifier = builder.audit(flaky).build();
    Request caught = time.draft().wire().request();
    Request later = time.draft().wire().request();
    failing.set(true);
    assertThat(List.of(verifier.verify(caught), verifier.verify(later)))
        .extracting(TestVerifiers::brief)
        .containsOnly("could-not-check audit-log");
    assertThat(verifier.auditFailure()).contains("the disk is full");
    failing.set(false);
    assertThat(verifier.verify(later)).isInstanceOf(Verified.class);
    assertThat(((Repeat) verifier.verify(caught)).completion().outcome())
        .isEqualTo(Outcome.NOTHING_DONE);
    assertThat(column("lost").get(0)).isEqualTo("3").isEqualTo("" + verifier.lostAuditEvents());
    assertThat(verifier.auditFailure()).isEmpty();
  }

  @Test
  void orTheUserGoesOnAndCountsTheLoss() {
    PermitVerifier verifier = builder.audit(flaky).onAuditFailure(AuditFailure.CONTINUE).build();
    failing.set(true);
    for (int i = 0; i < 2; i++) {
      ((Verified) verifier.verify(time.draft().wire().request())).effected("t", PAID);
    }
    failing.set(false);
    verifier.close();
    assertThat(column("lost")).containsExactly("4");
  }

  @Test
  void anOperatorIsToldOfAFailingLogOnceAndNotForEachRequest() {
    PermitVerifier verifier = builder.audit(flaky).build();
    failing.set(true);
    try (LogCapture logs = new LogCapture()) {
      for (int i = 0; i < 3; i++) {
        assertThat(verifier.verify(time.draft().wire().request()))
            .isInstanceOf(CouldNotCheck.class);
      }
      assertThat(logs.about("the disk is full"))
          .containsExactly("SEVERE the disk is full; events lost so far: 1");
    }
  }

  @Test
  void nobodyActsWhileTheEventIsOnItsWay() {
    AuditSink hanging = submitting(events -> new CompletableFuture<>());
    PermitVerifier verifier =
        builder.audit(log).audit(hanging).storeDeadline(Duration.ofMillis(20)).build();
    assertThat(verifier.verify(time.draft().wire().request()).toString())
        .contains("audit-log", "within 20 ms");
    assertThat(column("outcome")).containsExactly("verified", Outcome.NOTHING_DONE.code());
  }

  @Test
  void aLogThatHangsUsesUpNoFurtherPermit() {
    AuditSink hanging =
        submitting(
            events ->
                failing.get()
                    ? new CompletableFuture<>()
                    : CompletableFuture.completedFuture(null));
    PermitVerifier verifier =
        builder.audit(log).audit(hanging).storeDeadline(Duration.ofMillis(300)).build();
    Request later = time.draft().wire().request();
    failing.set(true);
    assertThat(List.of(verifier.verify(time.draft().wire().request()), verifier.verify(later)))
        .extracting(TestVerifiers::brief)
        .containsOnly("could-not-check audit-log");
    failing.set(false);
    assertThat(verifier.verify(later)).isInstanceOf(Verified.class);
    assertThat(column("hookPoint")).doesNotContain("audit");
  }

  @Test
  void aCompletionAndAKnownAgentsRefusalAreKeptBeforeTheAnswer() {
    List<Object> kept = new CopyOnWriteArrayList<>();
    AuditSink slow =
        submitting(
            events ->
                CompletableFuture.runAsync(
                    () -> events.forEach(event -> kept.add(event.members().get("outcome"))),
                    CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS)));
    PermitVerifier verifier = builder.audit(slow).build();
    ((Verified) verifier.verify(time.draft().wire().request())).effected("t", PAID);
    assertThat(kept).containsExactly("verified", "effected");
    assertThat(verifier.verify(time.draft().decided("{}").wire().request()))
        .isInstanceOf(Refused.class);
    assertThat(kept).endsWith("refused");
  }

  @Test
  void aRefusalsConfirmationIsInItsEvent() {
    PermitVerifier verifier =
        builder
            .audit(log)
            .localPolicy(call -> false)
            .statusCheck(
                call -> {
                  throw new IOException("it is down");
                })
            .build();
    Refused refused = (Refused) verifier.verify(time.draft().wire().request());
    CouldNotCheck unchecked =
        (CouldNotCheck)
            verifier.verify(time.draft().claim("currentness", "status-checked").wire().request());
    assertThat(column("confirmation"))
        .containsExactly(
            "",
            refused.response().headers().get("AADP-Confirmation").get(0),
            unchecked.response().headers().get("AADP-Confirmation").get(0));
  }

  @Test
  void unauthenticatedRequestsAreLoggedUpToARateAndCountedPastIt() {
    PermitVerifier verifier = builder.audit(log).auditedStrangersPerMinute(2).build();
    Request bare = Request.builder("POST", "a", "/").build();
    Request unsigned = time.draft().sent(wire -> wire.method = "PUT").wire().request();
    Stream.of(bare, bare, bare, unsigned, bare, time.draft().decided("{}").wire().request())
        .forEach(request -> assertThat(verifier.verify(request)).isInstanceOf(Refused.class));
    time.pass(60);
    assertThat(verifier.verify(bare)).isInstanceOf(Refused.class);
    verifier.close();
    // What was logged once is not counted again.
    verifier.close();
    assertThat(column("step")).containsExactly("1", "1", "9", "1", "1", "8");
    assertThat(column("count")).containsExactly("", "", "", "", "2", "1");
  }

  @Test
  void theAllowanceIsRenewedOnlyWhenTheMinuteTurnsForwards() {
    PermitVerifier verifier = builder.audit(log).auditedStrangersPerMinute(1).build();
    for (int seconds : new int[] {0, 34, 1, -1, 1}) {
      time.pass(seconds);
      assertThat(verifier.verify(Request.builder("POST", "a", "/").build()))
          .isInstanceOf(Refused.class);
    }
    assertThat(column("at"))
        .containsExactly("2026-09-21T14:13:25.000Z", "2026-09-21T14:14:00.000Z");
  }

  @Test
  void aReportIsLoggedAsObserved() {
    PermitVerifier verifier = builder.audit(log).localPolicy(call -> false).build();
    assertThat(verifier.firstFailure(time.draft().wire().request(), null)).isPresent();
    assertThat(List.of(column("mode"), column("verdict"), column("rescued")))
        .containsExactly(
            List.of("observe", "observe"),
            List.of("blocked", "blocked"),
            List.of("false", "false"));
  }

  @Test
  void anOperatorsResolutionNamesTheSameRequest() {
    MemoryConsumeStore store = MemoryConsumeStore.create();
    assertThat(builder.audit(log).store(store).build().verify(time.draft().wire().request()))
        .isInstanceOf(Verified.class);
    Reservations operator = Reservations.in(store).withAudit(log);
    operator.unsettled().forEach(record -> operator.resolveAsEffected(record, "t-1"));
    assertThat(column("hookPoint")).containsExactly("verify", "resolve");
    assertThat(Set.copyOf(column("requestId"))).hasSize(1);
  }

  @Test
  void theConsoleHasALineAnEvent() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    PermitVerifier verifier =
        builder.audit(log).audit(AuditSink.console(new PrintStream(out, true, UTF_8))).build();
    assertThat(
            verifier.verify(
                time.draft().claim("sub", JsonTrees.raw("\"é\\n\\u001b\"")).wire().request()))
        .isInstanceOf(Verified.class);
    assertThat(out.toString(UTF_8))
        .matches("[ -~]*\n")
        .isEqualTo(log.events().get(0).toJson() + '\n');
  }

  /** Returns a sink that has kept its events only once the future for them is complete. */
  private static AuditSink submitting(Function<List<AuditEvent>, CompletableFuture<Void>> keep) {
    return new AuditSink() {
      @Override
      public void record(AuditEvent event) {}

      @Override
      public CompletableFuture<Void> submit(List<AuditEvent> events) {
        return keep.apply(events);
      }
    };
  }

  private List<String> column(String name) {
    return log.events().stream()
        .map(event -> Objects.toString(event.members().get(name), ""))
        .toList();
  }

  @Test
  void aHealthCheckAsksEachSinkWhetherItCouldWrite() {
    AuditSink full =
        new AuditSink() {
          @Override
          public void record(AuditEvent event) {}

          @Override
          public void checkWritable() throws IOException {
            throw new IOException("no room");
          }
        };

    assertThat(builder.audit(log).audit(full).build().auditFailure()).contains("no room");
  }

  @Test
  void aSinkThatWorksIsNotToldOfAnothersLoss() {
    MemoryAuditSink healthy = MemoryAuditSink.create();
    PermitVerifier verifier = builder.audit(healthy).audit(flaky).build();
    failing.set(true);
    for (int i = 0; i < 3; i++) {
      assertThat(verifier.verify(time.draft().wire().request())).isInstanceOf(CouldNotCheck.class);
      assertThat(verifier.auditFailure()).contains("the disk is full");
    }
    failing.set(false);
    assertThat(verifier.auditFailure()).isEmpty();
    assertThat(healthy.events()).hasSize(4).noneMatch(event -> event.members().containsKey("lost"));
    assertThat(log.events())
        .singleElement()
        .satisfies(told -> assertThat(told.members()).containsEntry("lost", BigInteger.valueOf(4)));
  }
}
