package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands for what came of a permit. */
class OperatorCommandsTest {
  private static final Response PAID = Response.json(201, "{\"transfer\":\"\u001b[2J\"}");

  private CommandFixture desk;
  private JdbcConsumeStore store;
  private PermitVerifier.Builder verifier;
  private Request request;
  private Verified verified;

  @BeforeEach
  void aPermitIsUsed(@TempDir Path folder) throws IOException {
    desk = new CommandFixture(folder);
    desk.save("api.pub", Run.of("keygen", "--out", desk.file("api.jwk")).result());
    request =
        SavedRequest.read(
            Files.readAllBytes(desk.save("request.http", desk.sign().result())), "https");
    store = JdbcConsumeStore.sqlite(desk.file("permits.db"));
    verifier =
        PermitVerifier.builder()
            .trust(Trust.load(desk.file("trust.yaml")))
            .confirmationKey(SigningKey.load(desk.file("api.jwk")))
            .clock(Clock.fixed(Instant.ofEpochSecond(CommandFixture.NOW), ZoneOffset.UTC));
    verified = (Verified) verifier.store(store).build().verify(request);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aCloseIsShownAsOneAndTheStoreIsMarkedUnprotectedAndProtected() {
    Instant later = Instant.now().plusSeconds(5);
    var unused =
        store.reserveToClose(
            Reservation.builder("bank", "closed")
                .forClose()
                .issuedAt(later, Duration.ZERO)
                .reservedAt(later)
                .expiresAt(later)
                .build());
    assertThat(store("list").result().lines().filter(line -> line.contains("(a close")))
        .singleElement()
        .asString()
        .contains("\"closed\"");
    assertThat(store("show", "bank", "closed").result()).containsPattern("close: +true");

    assertThat(store("unprotected").result()).contains("unprotected");
    assertThat(store.unprotectedUntil()).contains(Instant.MAX);
    assertThat(store("protected").result()).contains("as protected");
    assertThat(store.unprotectedUntil().orElseThrow()).isBeforeOrEqualTo(Instant.now());
  }

  @Test
  void aMistypedStoreIsNotMarkedAsUnprotected() {
    Path other = desk.file("permit.db");
    String url = "jdbc:sqlite:" + other;
    assertThat(Run.of("store", "unprotected", "--store", url).exit()).isNotZero();
    assertThat(other).doesNotExist();
    assertThat(Run.of("store", "unprotected", "--create", "--store", url).result())
        .contains("unprotected");
    try (JdbcConsumeStore created = JdbcConsumeStore.sqlite(other)) {
      assertThat(created.unprotectedUntil()).contains(Instant.MAX);
    }
  }

  @Test
  void anOpenRecordIsListedResolvedOnceAndConfirmed() throws IOException {
    assertThat(store("list").result())
        .startsWith("open ")
        .contains(verified.permit().id(), "1 unsettled")
        .doesNotContain("\u001b");
    onRecord("resolve").complains("either --effected");
    onRecord("resolve", "--effected", "t-1", "--key", desk.file("agent.jwk"))
        .complains("not the key that the verifier had");
    assertThat(onRecord("resolve", "--effected", "t-1", "--key", desk.file("api.jwk")).result())
        .containsPattern("state: +effected");
    assertThat(onRecord("resolve", "--nothing-done").exit()).isOne();
    assertThat(store("list").result().strip()).isEqualTo("0 unsettled");
    desk.save("token", (String) onRecord("show", "--json").json().get("confirmation"));
    assertThat(check("--json", desk.file("token")).json())
        .containsEntry("outcome", "effected")
        .containsEntry("action_id", "t-1");
  }

  @Test
  void aRecordThatMayBeRunningIsNotCalledUndoneByAccident() {
    assertThat(
            store.reserve(
                Reservation.builder("bank", "new")
                    .fingerprint("f")
                    .reservedAt(Instant.now())
                    .expiresAt(Instant.now())
                    .build()))
        .isInstanceOf(ReserveResult.Granted.class);
    assertThat(store("resolve", "--nothing-done", "bank", "new").err())
        .contains("may still be running");
    assertThat(store("resolve", "--nothing-done", "--force", "bank", "new").result())
        .contains("nothing-done");
  }

  @Test
  void aReadOnlyRecordIsShownButNeitherListedNorResolved() {
    assertThat(
            store.reserve(
                Reservation.builder("bank", "a-read")
                    .fingerprint("f")
                    .reservedAt(Instant.now())
                    .expiresAt(Instant.now())
                    .readOnly(true)
                    .build()))
        .isInstanceOf(ReserveResult.Granted.class);

    assertThat(store("list").result()).doesNotContain("a-read");
    assertThat(store("resolve", "--nothing-done", "bank", "a-read").err())
        .contains("read-only type");
    assertThat(store("show", "--json", "bank", "a-read").json())
        .containsEntry("state", "open")
        .containsEntry("read_only", true);
  }

  @Test
  void whatIsNotThereIsSaidAndNotMade() {
    assertThat(store("show", "bank", "never").exit()).isOne();
    Run.of("store", "list", "--store", "jdbc:sqlite:" + desk.file("typo.db"))
        .complains("typo.db", "no such file");
    assertThat(desk.file("typo.db")).doesNotExist();
    Run.of("store", "restored", "--store", "jdbc:sqlite:" + desk.file("typo.db"))
        .complains("no such file");
    assertThat(Run.of("store", "list", "--store", "postgres://u:secret@h/d").err())
        .contains("--store takes")
        .doesNotContain("secret");
  }

  @Test
  void aStoredBodyStaysText() {
    verified.effected("t-1", PAID);
    assertThat(onRecord("show").result()).contains("transfer", "t-1").doesNotContain("\u001b");
  }

  @Test
  void aConfirmationIsReadFromAHeadAndHeldToItsOutcomeKeyAndTime() throws IOException {
    Path head =
        desk.save(
            "head",
            "\uFEFFHTTP/2 201\r\naadp-confirmation: " + token(verified, "t-1") + "\r\n\r\n");
    assertThat(check(head).result()).startsWith("confirmed: effected");
    assertThat(check("--outcome", "refused", head)).extracting(Run::exit).isEqualTo(1);
    assertThat(check("--sent-at", CommandFixture.NOW + 61, head).out()).contains("time-mismatch");
    assertThat(check("--recipient", "another", head).exit()).isEqualTo(3);
    check(desk.save("bare", "HTTP/1.1 403\r\n\r\n")).complains("bare", "no AADP-Confirmation");
  }

  @Test
  void twoEffectsOfOnePermitAreShown() throws IOException {
    Path first = desk.save("first", token(verified, "t-1"));
    Path second =
        desk.save(
            "second",
            token(
                (Verified) verifier.store(MemoryConsumeStore.create()).build().verify(request),
                "t-2"));
    assertThat(check(first, first).exit()).isZero();
    assertThat(check(first, second))
        .satisfies(
            run -> assertThat(run.exit() + run.out()).startsWith("1").contains("USED TWICE"));
  }

  @Test
  void serveNamesAWrongSetting() {
    serve("--upstream", "localhost:80").complains("--upstream");
    serve("--upstream", "http://127.0.0.1:1", "--open", "/pay")
        .complains("would let POST /pay through");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--management-host 127.0.0.1 | --management-host needs --management-port",
        "--management-port 65536 | --management-port is from 0 to 65535",
        "--tls-cert cert.pem | give both --tls-cert and --tls-key",
        "--tls-cert absent.pem --tls-key absent.key | absent.pem: no such file",
        "--request-log requests.log | --request-log is stdout, stderr or off",
        "--request-log stdout --audit - | --audit - uses standard output",
        "--shutdown-delay -1 | --shutdown-delay is from 0"
      })
  void aWrongOptionOfEveryServerIsNamed(String options, String message) {
    serve((Object[]) ("--upstream http://127.0.0.1:1 " + options).split(" ")).complains(message);
  }

  private static String token(Verified call, String actionId) {
    return call.effected(actionId, PAID).response().headers().get("AADP-Confirmation").get(0);
  }

  private Run serve(Object... more) {
    return CommandFixture.run(
        more,
        "serve",
        "--trust",
        desk.file("trust.yaml"),
        "--key",
        desk.file("api.jwk"),
        "--port",
        0,
        "--store",
        "jdbc:sqlite:" + desk.file("permits.db"));
  }

  private Run check(Object... more) {
    return CommandFixture.run(
        more,
        "confirmation",
        "verify",
        "--key",
        desk.file("api.pub"),
        "--request",
        desk.file("request.http"));
  }

  private Run store(String command, Object... more) {
    return CommandFixture.run(
        more, "store", command, "--store", "jdbc:sqlite:" + desk.file("permits.db"));
  }

  private Run onRecord(String command, Object... more) {
    return store(
        command,
        Stream.concat(Arrays.stream(more), Stream.of("--", "bank", verified.permit().id()))
            .toArray());
  }

  @Test
  void aResolutionIsLoggedUnderTheLogsOwnKey() throws IOException {
    Path log = desk.file("audit.jsonl");
    onRecord("resolve", "--effected", "t-1", "--audit", log).complains("needs a key");
    onRecord("resolve", "--effected", "t-1", "--audit", "-").complains("give --audit FILE");
    assertThat(
            onRecord(
                    "resolve",
                    "--effected",
                    "t-1",
                    "--audit",
                    log,
                    "--audit-key",
                    desk.file("agent.jwk"))
                .exit())
        .isZero();
    assertThat(Run.of("audit", "verify", "--key", desk.file("agent.pub"), log).result())
        .contains("up to seq 1");
    assertThat(Files.readString(log)).contains("\"resolve\"", "t-1");
  }
}
