package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.log.FinishedRequest;
import dev.boundpermit.server.studio.StudioServer;
import dev.boundpermit.server.studio.StudioSettings;
import dev.boundpermit.server.studio.store.StudioDatabase;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Signing in with a key, and all that ends a session. */
class SessionsTest {
  private LocalStudio studio;
  private Shop shop;
  private HttpVisitor stranger;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    studio = new LocalStudio(folder);
    shop = studio.shop;
    stranger = new HttpVisitor(studio.port);
  }

  @AfterEach
  void stop() {
    studio.close();
  }

  @Test
  void anAgentsKeyCannotSignInAndIsNotShownAgain() throws Exception {
    Reply reply = stranger.signIn(shop.keyOf(Shop.AGENT));

    assertThat(reply.status()).isEqualTo(403);
    assertThat(reply.body())
        .contains("Only people can sign in")
        .doesNotContain(shop.keyOf(Shop.AGENT));
    assertThat(stranger.cookies).isEmpty();
  }

  @Test
  void guessingIsStoppedForAMinuteWhateverAddressItClaims() throws Exception {
    HttpVisitor signedIn = studio.visitor("controller");
    for (int guess = 0; guess < 10; guess++) {
      stranger.fields.put("X-Forwarded-For", "192.0.2." + guess);
      assertThat(stranger.signIn("bpk_" + guess).status()).isEqualTo(401);
      if (guess == 5) {
        // A right key must not start the count again.
        studio.visitor("auditor");
      }
    }

    assertThat(stranger.signIn(shop.keyOf("lead")).status()).isEqualTo(429);
    assertThat(stranger.signedInAs()).isEmpty();
    assertThat(signedIn.signedInAs()).hasValue("controller");
    studio.skip(Duration.ofMinutes(1));
    stranger.signIn(shop.keyOf("lead"));
    assertThat(stranger.signedInAs()).hasValue("lead");
  }

  @ParameterizedTest
  @CsvSource({
    "/approvals/7, /approvals/7",
    "//other.example, /",
    "/\\other.example, /",
    "https://other.example, /",
    "'/a\r\nSet-Cookie: a=b', /"
  })
  void aSignInLeadsOnlyToTheStudiosOwnPages(String next, String location) throws Exception {
    Reply reply =
        stranger.send("POST", "/sign-in", Map.of("key", shop.keyOf("lead"), "next", next));

    assertThat(HttpVisitor.target(reply)).isEqualTo(location);
  }

  @Test
  void aSignInNeverAdoptsACookieThatWasThereBefore() throws Exception {
    HttpVisitor planter = studio.visitor("auditor");
    HttpVisitor victim = planter.copy();

    Reply reply = victim.signIn(shop.keyOf("lead"));

    assertThat(reply.field("Set-Cookie")).contains("HttpOnly", "SameSite=Lax");
    assertThat(victim.signedInAs()).hasValue("lead");
    assertThat(planter.signedInAs()).isNotEqualTo(Optional.of("lead"));
  }

  @Test
  void behindHttpsTheCookieIsSecureAndOnlyThePublicNameIsServed(@TempDir Path folder)
      throws Exception {
    try (LocalStudio proxied =
        new LocalStudio(folder, URI.create("https://studio.example"), null)) {
      HttpVisitor visitor = new HttpVisitor(proxied.port);
      assertThat(visitor.get("/sign-in").status()).isEqualTo(403);
      visitor.fields.putAll(Map.of("Host", "studio.example", "Origin", "https://studio.example"));

      Reply reply = visitor.signIn(proxied.shop.keyOf("lead"));

      assertThat(reply.field("Set-Cookie")).startsWith("__Host-").contains("; Path=/;", "; Secure");
      assertThat(reply.field("Strict-Transport-Security")).startsWith("max-age=");
      assertThat(visitor.signedInAs()).hasValue("lead");
    }
  }

  @Test
  void signingOutEndsThatSessionOnTheServer() throws Exception {
    HttpVisitor laptop = studio.visitor("lead");
    HttpVisitor stolen = laptop.copy();
    HttpVisitor phone = studio.visitor("lead");

    laptop.post("/sign-out", Map.of());

    assertThat(stolen.signedInAs()).isEmpty();
    assertThat(phone.signedInAs()).hasValue("lead");
  }

  @Test
  void aSessionEndsAfterTwelveHoursEvenIfItsRowSaysOtherwise() throws Exception {
    HttpVisitor visitor = studio.visitor("lead");
    studio.skip(Duration.ofHours(11));
    assertThat(visitor.signedInAs()).hasValue("lead");

    studio.skip(Duration.ofHours(1));
    assertThat(visitor.signedInAs()).isEmpty();
    studio.sql("UPDATE boundpermit_studio_session SET expires_at = 2 * expires_at");
    assertThat(visitor.signedInAs()).isEmpty();
  }

  @Test
  void aRowThatWasMadeUpInTheDatabaseIsNoSession() throws Exception {
    HttpVisitor admin = studio.visitor("lead");
    Map.Entry<String, String> cookie =
        Map.entry(admin.sessionCookie(), admin.cookies.get(admin.sessionCookie()));
    assertThat(studio.sql("SELECT id FROM boundpermit_studio_session"))
        .isEqualTo(Digests.ofTuple(cookie.getValue()));

    studio.sql(
        "INSERT INTO boundpermit_studio_session SELECT ?, principal, expires_at, mac FROM boundpermit_studio_session",
        Digests.ofTuple("made-up"));
    stranger.cookies.put(cookie.getKey(), "made-up");

    assertThat(stranger.signedInAs()).isEmpty();
    assertThat(admin.signedInAs()).hasValue("lead");
  }

  @Test
  void aRowCannotBeTurnedIntoAnotherPersons() throws Exception {
    HttpVisitor auditor = studio.visitor("auditor");

    studio.sql(
        "UPDATE boundpermit_studio_session SET principal = ?",
        shop.decider.principals().authenticate(shop.keyOf("lead")).orElseThrow().reference());

    assertThat(auditor.signedInAs()).isEmpty();
  }

  @Test
  void knowingTheDatabaseIsNotEnoughToMakeASession() throws Exception {
    // The product's own code makes the row, with everything but the Studio's key.
    try (StudioDatabase database = StudioDatabase.sqlite(studio.file);
        StudioServer keyless =
            new StudioServer(
                ServerSettings.of(new ListenAddress("127.0.0.1", 0)),
                new StudioSettings(
                    URI.create(studio.url), null, List.of(), null, Clock.systemUTC()),
                shop.decider,
                database)) {
      HttpVisitor forger = new HttpVisitor(URI.create(keyless.start(warning -> {})).getPort());
      forger.signIn(shop.keyOf("lead"));
      assertThat(forger.signedInAs()).hasValue("lead");

      stranger.cookies.putAll(forger.cookies);

      assertThat(stranger.signedInAs()).isEmpty();
    }
  }

  @Test
  void removalEndsASessionAndAddingTheNameAgainDoesNotRestoreIt() throws Exception {
    HttpVisitor visitor = studio.visitor("controller");
    String token = visitor.formToken();
    long proposal = shop.transfer(3000);

    shop.decider.principals().remove("controller", Shop.OPERATOR);
    assertThat(visitor.signedInAs()).isEmpty();
    shop.add("controller", Role.APPROVE, "finance");

    assertThat(visitor.post("/approvals/" + proposal, Map.of("answer", "grant"), token).status())
        .isEqualTo(401);
    assertThat(shop.answers(proposal)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aSessionEndsWithTheKeyThatBeganIt(int hoursOfOverlap) throws Exception {
    HttpVisitor old = studio.visitor("controller");
    Duration overlap = Duration.ofHours(hoursOfOverlap);

    stranger.signIn(shop.decider.principals().rotate("controller", overlap, Shop.OPERATOR));
    assertThat(old.signedInAs().isPresent()).isEqualTo(hoursOfOverlap > 0);
    studio.skip(overlap);

    assertThat(old.signedInAs()).isEmpty();
    assertThat(stranger.signedInAs()).hasValue("controller");
  }

  @Test
  void onLoopbackEachSessionsCookieIsLimitedToASecretPathOfItsOwn() throws Exception {
    Reply first = stranger.signIn(shop.keyOf("lead"));
    Reply second = stranger.signIn(shop.keyOf("lead"));

    assertThat(first.field("Location"))
        .matches(HttpVisitor.BASE + '/')
        .isNotEqualTo(second.field("Location"));
    assertThat(first.field("Set-Cookie"))
        .containsPattern("permit-session[^;]*; Path=" + first.field("Location") + ';');
  }

  @Test
  void theRequestLogNeverHasASessionsBase() throws Exception {
    String base = stranger.signIn(shop.keyOf("lead")).field("Location").replaceFirst("/$", "");

    assertThat(stranger.get(base + "/rules").status()).isEqualTo(200);
    assertThat(stranger.get(base).status()).isEqualTo(303);
    assertThat(stranger.get(base.substring(0, 15) + "/rules").status()).isEqualTo(404);
    assertThat(stranger.get(base.substring(2) + "/rules").status()).isEqualTo(404);
    stranger.fields.put("Padding", "x".repeat(20_000));
    assertThat(stranger.get(base + "/status").status()).isEqualTo(431);

    Polling.until("all six are logged", () -> studio.logged.size() == 6);
    assertThat(studio.logged)
        .map(FinishedRequest::path)
        .contains("/rules")
        .noneMatch(path -> String.valueOf(path).contains(base.substring(3, 15)));
  }

  @Test
  void aNewRoleHoldsAtOnce() throws Exception {
    HttpVisitor visitor = studio.visitor("deputy");

    shop.decider.principals().change("deputy", Principal.Settings.of(Role.AUDIT), Shop.OPERATOR);
    assertThat(visitor.post("/kill-switch", Map.of("state", "on")).status()).isEqualTo(403);
    shop.decider.principals().change("deputy", Principal.Settings.of(Role.DECIDE), Shop.OPERATOR);

    assertThat(visitor.signedInAs()).isEmpty();
    assertThat(shop.decider.killSwitch()).isFalse();
  }
}
