package dev.boundpermit.verifier;

import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.IAT;
import static dev.boundpermit.verifier.testing.TestVerifiers.brief;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.ConfirmationDraft;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import dev.boundpermit.verifier.route.Routes;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.StoredReservation;
import dev.boundpermit.verifier.testing.ChangedStore;
import dev.boundpermit.verifier.testing.InterceptedStore;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a close may say, in the cases that a vector cannot set up. */
class CloserTest {
  private static final Response PAID = Response.json(201, "{\"iban\":\"DE02\"}");
  private static final String CANNOT_TELL = "refused 13 cannot-tell";

  private final List<AuditEvent> events = new CopyOnWriteArrayList<>();
  private volatile boolean isSignerDown;
  private final Signer key =
      new Signer() {
        private final Signer real = TestKey.RECIPIENT.signingKey();

        @Override
        public VerificationKey verificationKey() {
          return real.verificationKey();
        }

        @Override
        public byte[] sign(byte[] message) {
          if (isSignerDown) {
            throw new IllegalStateException("the vault is down");
          }
          return real.sign(message);
        }
      };

  @TempDir Path folder;
  private JdbcConsumeStore sqlite;
  private ConsumeStore store;

  @BeforeEach
  void open() {
    sqlite = createdAt(IAT - 61, "permits.db");
    store = sqlite;
  }

  @AfterEach
  void closeStore() {
    sqlite.close();
  }

  @Test
  void neverUsedIsTheRefusalAtStepThirteenAndEveryCloseGetsThatToken() {
    Repeat first = (Repeat) verify(close());
    assertThat(first.response().headers().get("AADP-Confirmation"))
        .hasSize(1)
        .allSatisfy(
            token ->
                assertThat(claimsOf(token))
                    .isEqualTo(
                        claimsOf(
                            new ConfirmationDraft(close()).refused(13, "local-policy").token())));
    assertThat(((Repeat) verify(close().at(EXP + 9999))).markedResponse())
        .isEqualTo(first.response());
    assertThat(brief(verify(request()))).isEqualTo("refused 13 idempotency-conflict false");
    assertThat(record().reservation().isClose()).isTrue();
  }

  @Test
  void aFinishedRecordGivesItsConfirmationAndNothingOfItsResponse() {
    Response paid = ((Verified) verify(request())).effected("t-1", PAID).response();
    assertThat(((Repeat) verify(close().at(EXP + 9999))).response())
        .isEqualTo(
            Response.json(200, "{\"outcome\":\"effected\"}")
                .withHeader("AADP-Confirmation", paid.headers().get("AADP-Confirmation").get(0)));
  }

  @Test
  void aRecordAnswersAlthoughALaterOneWasPurged() {
    verify(request());
    ((Verified) verify(request().claim("jti", "later").claim("exp", EXP + 1)))
        .effected("t-2", PAID);
    assertThat(store.purge(Instant.ofEpochSecond(EXP + 200_000))).isEqualTo(1);
    assertThat(brief(verify(close()))).isEqualTo("refused 13 idempotency-conflict true");
  }

  @Test
  void anOperatorsResolutionIsConfirmedEvenIfItWasNotSigned() {
    verify(request());
    Reservations.in(store).resolveAsEffected(record(), "t-9");
    assertThat(claimsOf(tokenOf(verify(close())))).containsEntry("recipient_action_id", "t-9");
  }

  @Test
  void aResultThatWasStoredWhileTheSignerWasDownIsConfirmedOnceItWorks() {
    Verified verified = (Verified) verify(request());
    isSignerDown = true;
    verified.effected("t-1", PAID);
    assertThat(brief(verify(close()))).isEqualTo("could-not-check confirmation-key");
    isSignerDown = false;
    assertThat(claimsOf(tokenOf(verify(close().at(EXP)))))
        .isEqualTo(claimsOf(new ConfirmationDraft(request()).token()));
  }

  @Test
  void aCloseThatStoppedHalfWayIsFinishedByTheNext() {
    isSignerDown = true;
    assertThat(brief(verify(close()))).isEqualTo("could-not-check confirmation-key");
    isSignerDown = false;
    assertThat(record().state()).isEqualTo("open");
    assertThat(brief(verify(request()))).isEqualTo("refused 13 idempotency-conflict false");
    assertThatIllegalStateException()
        .isThrownBy(() -> Reservations.in(store).resolveAsEffected(record(), "t-1"));

    String token = tokenOf(verify(close().at(EXP + 500)));
    assertThat(record().completion().orElseThrow().confirmation()).contains(token);
    assertThat(record().state()).isEqualTo("nothing-done");
  }

  @Test
  void aRequestThatComesBetweenTheLookAndTheReserveWins() {
    before("reserveToClose", () -> assertThat(verify(request())).isInstanceOf(Verified.class));
    assertThat(brief(verify(close()))).isEqualTo("refused 13 idempotency-conflict true");
    assertThat(record().state()).isEqualTo("open");
  }

  @Test
  void twoClosesThatFinishOneRecordGiveOneToken() {
    AtomicReference<String> other = new AtomicReference<>();
    before("complete", () -> other.set(tokenOf(verify(close().at(EXP)))));
    assertThat(tokenOf(verify(close()))).isEqualTo(other.get());
  }

  @Test
  void aStoreThatIsYoungerThanTheSkewBeforeThePermitCannotTell() {
    try (JdbcConsumeStore young = createdAt(IAT - 60, "young.db")) {
      store = young;
      assertThat(brief(verify(close()))).isEqualTo(CANNOT_TELL);
      assertThat(verify(request())).isInstanceOf(Verified.class);
    }
  }

  @Test
  void aFirstStartDoesNotShowThatNoNodeActedBeforeTheStore() {
    try (JdbcConsumeStore first =
        JdbcConsumeStore.builder()
            .assumeFirstStart(true)
            .clock(TestVerifiers.clockAt(EXP + 3600))
            .sqlite(folder.resolve("first.db"))) {
      store = first;
      assertThat(brief(verify(close().at(EXP + 3600)))).isEqualTo(CANNOT_TELL);
    }
  }

  @Test
  void theCloseOfAnOldPermitDoesNotHideThatTheStoreWentBack() throws SQLException {
    long later = IAT + 86_400;
    RequestDraft payment =
        request()
            .claim("jti", "paid")
            .claim("iat", later)
            .claim("nbf", later)
            .claim("exp", later + 120);
    ((Verified) verify(request().claim("jti", "old").at(IAT))).effected("t-1", PAID);
    ((Verified) verify(payment.at(later))).effected("t-2", PAID);
    assertThat(verify(close().at(later))).hasToString("closed (nothing-done)");

    try (Connection file =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("permits.db"));
        Statement statement = file.createStatement()) {
      statement.execute("DELETE FROM boundpermit_reservation WHERE permit_id <> 'old'");
    }
    // This purges the old record, whose expiry is that of the closed permit.
    assertThat(brief(verify(payment.at(later + 1)))).isEqualTo("could-not-check consume-store");
  }

  @Test
  void noReportReturnsWhileTheMarkIsStillBeingWritten() throws Exception {
    AtomicReference<PermitVerifier> reporting = new AtomicReference<>();
    FutureTask<Optional<Instant>> second =
        new FutureTask<>(
            () -> {
              var unused = reporting.get().firstFailure(request().wire().request(), null);
              return sqlite.unprotectedUntil();
            });
    Thread caller = new Thread(second);
    before(
        "markUnprotected",
        () -> {
          caller.start();
          while (caller.getState() == Thread.State.RUNNABLE) {
            Thread.onSpinWait();
          }
        });
    try (PermitVerifier verifier = verifier(request())) {
      reporting.set(verifier);
      assertThat(verifier.firstFailure(request().wire().request(), null)).isEmpty();
      assertThat(second.get()).contains(Instant.MAX);
    }
  }

  @Test
  void aMemoryStoreKeepsTheMarkOfAnUnprotectedNodeToo() {
    store = MemoryConsumeStore.create();
    ((Verified) verify(request())).nothingDone(PAID);
    assertThat(verify(close())).hasToString("closed (nothing-done)");
    store.markUnprotected();
    assertThat(brief(verify(close()))).isEqualTo(CANNOT_TELL);
    store.markProtected();
    assertThat(store.unprotectedUntil().orElseThrow()).isBeforeOrEqualTo(Instant.now());
    assertThat(brief(verify(close()))).isEqualTo(CANNOT_TELL);
  }

  @Test
  void aMemoryStoreAndOneThatKnowsNothingOfClosesAnswerOnlyFromARecord() {
    for (ConsumeStore other :
        List.of(MemoryConsumeStore.create(), new InterceptedStore(sqlite, reservation -> {}))) {
      store = other;
      assertThat(brief(verify(close()))).isEqualTo(CANNOT_TELL);
      ((Verified) verify(request())).effected("t-1", PAID);
      assertThat(verify(close())).hasToString("closed (effected)");
    }
  }

  @Test
  void withNoKeyNowOrAtTheTimeItCannotTell() {
    PermitVerifier keyless = TestVerifiers.of(request()).store(store).build();
    assertThat(brief(keyless.verify(close().wire().request()))).isEqualTo(CANNOT_TELL);
    ((Verified) keyless.verify(request().wire().request())).nothingDone(PAID);
    assertThat(brief(verify(close()))).isEqualTo(CANNOT_TELL);
  }

  @Test
  void afterANodeHasOnlyReportedNothingIsSaidToBeUndone() {
    ((Verified) verify(request().claim("jti", "undone"))).nothingDone(PAID);
    ((Verified) verify(request().claim("jti", "paid"))).effected("t-1", PAID);
    try (PermitVerifier reporting = verifier(request())) {
      assertThat(reporting.firstFailure(request().wire().request(), null)).isEmpty();
      assertThat(reporting.firstFailure(close().wire().request(), null).map(TestVerifiers::brief))
          .contains(CANNOT_TELL);
    }
    assertThat(((Refused) verify(close())).detail()).contains("permit store protected");
    assertThat(brief(verify(close().claim("jti", "undone")))).isEqualTo(CANNOT_TELL);
    assertThat(verify(close().claim("jti", "paid"))).hasToString("closed (effected)");
  }

  @Test
  void theLogShowsACloseAsOne() {
    String token = tokenOf(verify(close()));
    verify(close().claim("aud", "other"));
    assertThat(events)
        .map(
            event ->
                event.members().get("hookPoint")
                    + " "
                    + event.members().get("outcome")
                    + " "
                    + event.members().get("reason"))
        .containsExactly(
            "complete nothing-done nothing-done",
            "close closed nothing-done",
            "close refused audience-mismatch");
    assertThat(events.get(1).members()).containsEntry("confirmation", token);
  }

  @Test
  void aCloseThatLosesTheRaceToFinishItsRecordGivesTheWinnersResult() {
    Completion unknown = Completion.effectUnknown(PAID);
    before(
        "complete",
        () -> assertThat(sqlite.complete(record().reservation().key(), unknown)).isTrue());

    assertThat(claimsOf(tokenOf(verify(close())))).containsEntry("outcome", "effect-unknown");
  }

  @Test
  void aCloseUsesNoPermitUpWhileTheLogIsKnownToFail() {
    PermitVerifier verifier =
        TestVerifiers.of(close())
            .store(store)
            .confirmationKey(key)
            .audit(
                event -> {
                  throw new IOException("the disk is full");
                })
            .build();
    assertThat(brief(verifier.verify(request().claim("jti", "first").wire().request())))
        .isEqualTo("could-not-check audit-log");

    assertThat(brief(verifier.verify(close().wire().request())))
        .isEqualTo("could-not-check audit-log");
    assertThat(Reservations.in(store).find(Baseline.ISSUER, "p-1")).isEmpty();
  }

  @Test
  void whileTheSignerFailsNoNewPermitIsUsedUpAndARepeatIsConfirmedOnceItWorks() {
    PermitVerifier verifier = verifier(request());
    Verified verified = (Verified) verifier.verify(request().wire().request());
    isSignerDown = true;
    verified.effected("t-1", PAID);

    assertThat(brief(verifier.verify(request().claim("jti", "p-2").wire().request())))
        .isEqualTo("could-not-check confirmation-key");
    assertThat(verifier.confirmationKeyFailure().orElseThrow()).contains("the vault is down");
    assertThat(((Repeat) verifier.verify(request().wire().request())).completion().confirmation())
        .isEmpty();
    isSignerDown = false;
    assertThat(claimsOf(tokenOf(verifier.verify(request().wire().request()))))
        .containsEntry("recipient_action_id", "t-1");
  }

  @Test
  void aVerifierThatIsMarkedAsUnprotectedSaysSoInTheStore() {
    try (PermitVerifier verifier = verifier(request())) {
      verifier.markUnprotected();

      assertThat(store.unprotectedUntil()).contains(Instant.MAX);
    }
  }

  @Test
  void nothingDoneIsConfirmedIfTheLastUnprotectedNodeStoppedBeforeThePermitCouldBeUsed() {
    ((Verified) verify(request())).nothingDone(PAID);
    store =
        ChangedStore.of(
            sqlite, "unprotectedUntil", none -> Optional.of(Instant.ofEpochSecond(IAT - 61)));

    assertThat(claimsOf(tokenOf(verify(close())))).containsEntry("reason", "local-policy");
  }

  @Test
  void noRouteAndNoActionHasThePathOfAClose() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                TestVerifiers.trust(
                    request().type(Baseline.NOTE, "route", "POST /v1" + RequestDraft.CLOSE_PATH)))
        .withMessageContaining("reserved for closing");
    RequestDraft draft = close().type(Baseline.NOTE, "route", "POST /{a}/{b}");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Routes.of(TestVerifiers.trust(draft)).derive(draft.wire().request()))
        .withMessageContaining("never an action");
  }

  /** Runs this once, with the real store, before the next call of that method. */
  private void before(String method, Runnable meanwhile) {
    store =
        (ConsumeStore)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ConsumeStore.class},
                (self, called, arguments) -> {
                  if (called.getName().equals(method)) {
                    store = sqlite;
                    meanwhile.run();
                  }
                  return called.invoke(sqlite, arguments);
                });
  }

  private JdbcConsumeStore createdAt(long second, String name) {
    return JdbcConsumeStore.builder()
        .clock(TestVerifiers.clockAt(second))
        .sqlite(folder.resolve(name));
  }

  private static RequestDraft request() {
    return new RequestDraft("closing").claim("jti", "p-1");
  }

  private static RequestDraft close() {
    return request().closing();
  }

  private PermitVerifier verifier(RequestDraft draft) {
    return TestVerifiers.of(draft)
        .store(store)
        .storeDeadline(Duration.ofMinutes(1))
        .confirmationKey(key)
        .audit(events::add)
        .build();
  }

  @CanIgnoreReturnValue
  private Verdict verify(RequestDraft draft) {
    return verifier(draft).verify(draft.wire().request());
  }

  private StoredReservation record() {
    return Reservations.in(store).find(Baseline.ISSUER, "p-1").orElseThrow();
  }

  private static String tokenOf(Verdict closed) {
    return ((Repeat) closed).completion().confirmation().orElseThrow();
  }

  private static Map<String, Object> claimsOf(String token) {
    return CompactJws.parse(token, JsonLimits.DEFAULT).claims();
  }
}
