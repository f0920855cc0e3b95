package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.issuer.ConfirmationVerifier;
import dev.boundpermit.issuer.Delivery;
import dev.boundpermit.issuer.PermitClient;
import dev.boundpermit.issuer.Transport;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Clock;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** What a presenter concludes from each course that its attempts can take. */
class PermitClientTest {
  private static final Response PAID = Response.json(201, "{}");
  private static final URI URL = URI.create("https://payments.example/v1/transfers");

  private final Agent agent = new Agent();
  private final AtomicBoolean allowed = new AtomicBoolean(true);
  private final PermitVerifier verifier =
      agent.verifier(MemoryConsumeStore.create()).localPolicy(call -> allowed.get()).build();
  private final AtomicInteger effects = new AtomicInteger();
  private final PermitClient client = PermitClient.of(agent.signer, agent.confirmations);
  private String permit = agent.order().permit.token();

  @Test
  void aLostAnswerIsAskedForAgainAndPaysOnce() throws Exception {
    Delivery delivery = deliver(lost(this::pay), fields -> Response.json(502, "{}"), this::pay);
    assertThat(delivery).asString().startsWith("EFFECTED after 3 attempts");
    assertThat(delivery.confirmation().orElseThrow().actionId()).contains("t-1");
    assertThat(effects).hasValue(1);
  }

  @Test
  void aRefusalIsOneOnlyIfEveryAttemptWasAnswered() throws Exception {
    Transport denied =
        fields -> {
          allowed.set(false);
          return pay(fields);
        };
    assertThat(deliver(lost(this::pay), denied).outcome()).isEqualTo(Delivery.Outcome.UNKNOWN);
    assertThat(effects).hasValue(1);
    permit = agent.order().permit.token();
    assertThat(deliver(denied).outcome()).isEqualTo(Delivery.Outcome.REFUSED);
  }

  @Test
  void anUnsignedRefusalCountsOnlyForTheStepsThatAreNeverSigned() throws Exception {
    assertThat(deliver(fields -> pay(Map.of())))
        .asString()
        .startsWith("REFUSED")
        .contains("step 1");
    allowed.set(false);
    assertThat(deliver(fields -> pay(fields).withoutHeader("AADP-Confirmation")).outcome())
        .isEqualTo(Delivery.Outcome.UNKNOWN);
  }

  @Test
  void nothingDoneEndsAnEarlierDoubt() throws Exception {
    assertThat(
            deliver(
                    lost(fields -> ((Verified) verify(fields)).nothingDone(PAID).response()),
                    this::pay)
                .outcome())
        .isEqualTo(Delivery.Outcome.NOTHING_HAPPENED);
  }

  @Test
  void aSuccessWithoutItsOwnConfirmationIsUnknown() throws Exception {
    Response other =
        ((Verified) verifier.verify(agent.order().request())).effected("t-9", PAID).response();
    assertThat(deliver(fields -> other))
        .asString()
        .startsWith("UNKNOWN")
        .contains("does not cite the permit");
    assertThat(deliver(fields -> PAID).outcome()).isEqualTo(Delivery.Outcome.UNKNOWN);
    assertThat(
            deliver(fields -> ((Verified) verify(fields)).effectUnknown(PAID).response()).outcome())
        .isEqualTo(Delivery.Outcome.UNKNOWN);
  }

  @Test
  void itWaitsForAnAttemptThatIsStillRunning() throws Exception {
    AtomicReference<Verified> running = new AtomicReference<>();
    Delivery delivery =
        deliver(
            lost(
                fields -> {
                  running.set((Verified) verify(fields));
                  return PAID;
                }),
            fields -> {
              Response conflict = pay(fields);
              running.get().effected("t-1", PAID);
              return conflict;
            },
            this::pay);
    assertThat(delivery.outcome()).isEqualTo(Delivery.Outcome.EFFECTED);
  }

  @Test
  void itStopsWhenThePermitEnds() throws Exception {
    PermitClient late =
        PermitClient.of(
            agent.signer.withClock(Clock.offset(Clock.systemUTC(), Duration.ofMinutes(11))),
            agent.confirmations);
    assertThat(late.send("POST", URL, new byte[0], permit, lost(fields -> PAID)))
        .asString()
        .startsWith("UNKNOWN after 1 attempt");
  }

  @Test
  void nothingIsSentWhoseAnswerCouldNotBeChecked() {
    PermitClient blind =
        PermitClient.of(
            agent.signer, ConfirmationVerifier.of("another", agent.recipientKey.verificationKey()));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> blind.send("POST", URL, Agent.BODY.getBytes(UTF_8), permit, this::pay))
        .withMessageContaining("no key is listed");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                client.send(
                    HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL).build(),
                    HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + Ports.claim())).build(),
                    permit))
        .withMessageContaining("redirects");
    assertThat(effects).hasValue(0);
  }

  private Delivery deliver(Transport... attempts) throws InterruptedException {
    Iterator<Transport> next = List.of(attempts).iterator();
    Delivery delivery =
        client.send(
            "POST", URL, Agent.BODY.getBytes(UTF_8), permit, fields -> next.next().send(fields));
    assertThat(delivery.attempts()).isEqualTo(attempts.length);
    return delivery;
  }

  private static Transport lost(Transport attempt) {
    return fields -> {
      throw new IOException("lost " + attempt.send(fields));
    };
  }

  private Verdict verify(Map<String, String> fields) {
    Request.Builder request =
        Request.builder("POST", URL.getHost(), URL.getPath()).body(Agent.BODY.getBytes(UTF_8));
    fields.forEach(request::header);
    return verifier.verify(request.build());
  }

  private Response pay(Map<String, String> fields) {
    return verify(fields)
        .fold(
            verified -> verified.effected("t-" + effects.incrementAndGet(), PAID).response(),
            Repeat::response,
            Refused::response,
            CouldNotCheck::response);
  }
}
