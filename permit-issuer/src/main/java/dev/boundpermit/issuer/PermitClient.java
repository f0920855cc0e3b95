package dev.boundpermit.issuer;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.BodyCollector;
import dev.boundpermit.core.internal.http.CloseRequest;
import dev.boundpermit.core.internal.http.OutgoingRequest;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.SigningException;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Signs a request, sends it, and sends it again while that is worthwhile and the permit lives. A
 * retry is safe, since the recipient acts on a permit once. Immutable and thread-safe.
 *
 * <p>Give each permit to one call of {@code send}: a second would know nothing of the first's
 * attempts. After an interrupt, a crash or any exception, the outcome is unknown until {@link
 * #resend} or {@code close} shows it.
 */
public final class PermitClient {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);
  private static final Duration LONGEST_LIMIT = Duration.ofDays(1);

  private final RequestSigner signer;
  private final ConfirmationVerifier confirmations;
  private final @Nullable Duration timeLimit;

  private PermitClient(
      RequestSigner signer, ConfirmationVerifier confirmations, @Nullable Duration timeLimit) {
    this.timeLimit = timeLimit;
    this.signer = requireNonNull(signer, "signer");
    this.confirmations = requireNonNull(confirmations, "confirmations");
  }

  /**
   * Returns a client that signs as this presenter, by the signer's clock, and accepts the
   * confirmations of these recipients.
   */
  public static PermitClient of(RequestSigner signer, ConfirmationVerifier confirmations) {
    return new PermitClient(signer, confirmations, null);
  }

  /**
   * Returns this client with a limit on each call, from a millisecond to a day. {@code send} then
   * stops at this limit or at the permit's expiry, whichever comes first. A {@link Transport} is
   * not cut short, so it needs a timeout of its own.
   */
  public PermitClient withTimeLimit(Duration limit) {
    if (limit.compareTo(Duration.ofMillis(1)) < 0 || limit.compareTo(LONGEST_LIMIT) > 0) {
      throw new IllegalArgumentException("the time limit must be from a millisecond to a day");
    }
    return new PermitClient(signer, confirmations, limit);
  }

  /**
   * Returns the URL at which an API takes closes.
   *
   * @param base the API's origin, with the application's root path if it has one
   * @throws IllegalArgumentException if that is no http or https URL, or has a query or a fragment
   */
  public static URI closeUrl(URI base) {
    String text = base.toASCIIString();
    if (!text.matches("(?i)https?://[^/?#]+(/[^?#]*)?")) {
      throw new IllegalArgumentException(
          "an API's base is a scheme, a host and perhaps a path, such as https://api.example/pay");
    }
    return URI.create(text.replaceFirst("/$", "") + CloseRequest.PATH_END);
  }

  /**
   * Delivers through the JDK's client. Each attempt has the request's timeout, or else 30 s, for a
   * response of at most 64 MiB.
   *
   * @throws IOException if the request's body cannot be read; nothing was sent
   * @throws SigningException if the first attempt cannot be signed; nothing was sent
   * @throws IllegalArgumentException if the client follows redirects, or as the other method does
   */
  public Delivery send(HttpClient client, HttpRequest request, String permit)
      throws IOException, InterruptedException {
    return deliver(client, request, permit, false);
  }

  /**
   * Does what {@code send} does for a permit that an earlier call may have sent, as before a crash.
   * It accepts the confirmation of that earlier delivery, and its outcome is never {@code REFUSED}.
   */
  public Delivery resend(HttpClient client, HttpRequest request, String permit)
      throws IOException, InterruptedException {
    return deliver(client, request, permit, true);
  }

  /**
   * Delivers through any client, which must send exactly this method, URL and body. A GET or a HEAD
   * is never {@code REFUSED} this way, since the client may have sent it twice. For the same
   * reason, any exception leaves the outcome in doubt, even one that says that no connection was
   * made.
   *
   * @throws IllegalArgumentException before anything is sent, if the permit cannot be signed for,
   *     or no key is known for its recipient
   */
  public Delivery send(String method, URI url, byte[] body, String permit, Transport transport)
      throws InterruptedException {
    return deliver(method, url, body, permit, new TransportSender(transport, method), false);
  }

  /**
   * Asks the recipient what became of a permit, before or after its expiry. A permit that was never
   * used is used up by this, with nothing done. It makes one attempt, within the time limit or else
   * 30 s, and may be called again: the answer is the same once it is certain.
   *
   * @param closeUrl from {@link #closeUrl}
   * @throws IllegalArgumentException before anything is sent, if the URL is not one for closes, or
   *     as {@code send} does
   */
  public Closing close(HttpClient client, URI closeUrl, String permit) throws InterruptedException {
    requireNoRedirects(client);
    HttpRequest request =
        HttpRequest.newBuilder(closeUrl)
            .timeout(Objects.requireNonNullElse(timeLimit, JdkSender.DEFAULT_TIMEOUT))
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    return closeThrough(new JdkSender(client, request, new byte[0]), closeUrl, permit);
  }

  /** Closes a permit through any client, which must send a POST with no body to this URL. */
  public Closing close(URI closeUrl, String permit, Transport transport)
      throws InterruptedException {
    return closeThrough(new TransportSender(transport, CloseRequest.METHOD), closeUrl, permit);
  }

  private Closing closeThrough(Sender sender, URI url, String permit) throws InterruptedException {
    // At any other URL, this request could be the permit's action.
    if (!Objects.toString(url.getRawPath()).endsWith(CloseRequest.PATH_END)
        || url.getRawQuery() != null) {
      throw new IllegalArgumentException("the URL of a close ends in " + CloseRequest.PATH_END);
    }
    var unused = claimsOf(permit);
    try {
      Map<String, String> fields = signer.fields(CloseRequest.METHOD, url, new byte[0], permit);
      Sender.Result result = sender.send(fields, LONGEST_LIMIT);
      return result instanceof Sender.Answered answered
          ? Closing.of(answered.response(), confirmations, permit)
          : Closing.unanswered(((Sender.Failed) result).cause());
    } catch (SigningException e) {
      return Closing.unanswered(e.toString());
    }
  }

  private static void requireNoRedirects(HttpClient client) {
    if (client.followRedirects() != HttpClient.Redirect.NEVER) {
      throw new IllegalArgumentException("the client must not follow redirects");
    }
  }

  /** Returns the claims of a permit whose recipient's confirmations can be checked. */
  private Map<String, @Nullable Object> claimsOf(String permit) {
    Map<String, @Nullable Object> claims = CompactJws.parse(permit, JsonLimits.HIGHEST).claims();
    if (!confirmations.knows(claims.get("aud"))) {
      throw new FormatException(
          "no key is listed for the confirmations of " + JsonWriter.brief(claims.get("aud")));
    }
    return claims;
  }

  private Delivery deliver(
      HttpClient client, HttpRequest request, String permit, boolean wasSentBefore)
      throws IOException, InterruptedException {
    requireNoRedirects(client);
    byte[] body = BodyCollector.bodyOf(request);
    Sender sender = new JdkSender(client, request, body);
    return deliver(request.method(), request.uri(), body, permit, sender, wasSentBefore);
  }

  private Delivery deliver(
      String method, URI url, byte[] body, String permit, Sender sender, boolean wasSentBefore)
      throws InterruptedException {
    Map<String, @Nullable Object> claims = claimsOf(permit);
    long end = System.nanoTime() + Objects.requireNonNullElse(timeLimit, LONGEST_LIMIT).toNanos();
    long expiresAt = claims.get("exp") instanceof BigInteger seconds ? seconds.longValue() : 0;
    List<Attempt> attempts = new ArrayList<>();
    Answer.Check check =
        token ->
            wasSentBefore
                ? confirmations.verifyForPermit(token, permit)
                : confirmations.verify(token, attempts);
    boolean inDoubt = wasSentBefore;
    Answer answer = null;
    for (Duration backoff = FIRST_PAUSE; ; backoff = min(backoff.multipliedBy(2), LONGEST_PAUSE)) {
      try {
        Map<String, String> fields = signer.fields(method, url, body, permit);
        Request.Builder sent = OutgoingRequest.request(method, url).body(body);
        fields.forEach(sent::header);
        attempts.add(Attempt.of(sent.build()));
        Sender.Result result =
            sender.send(fields, Duration.ofNanos(Math.max(0, end - System.nanoTime())));
        if (result instanceof Sender.Answered answered) {
          answer = Answer.of(answered.response(), check);
          inDoubt |= answered.resent();
        } else {
          answer = Answer.none((Sender.Failed) result);
        }
      } catch (SigningException e) {
        // An exception would lose what the earlier attempts have shown, so this retry is skipped.
        if (answer == null) {
          throw e;
        }
      }
      inDoubt |= answer.kind() == Answer.Kind.UNANSWERED;
      Duration pause =
          answer
              .retryAfter()
              .plusMillis(
                  ThreadLocalRandom.current().nextLong(backoff.toMillis() / 2, backoff.toMillis()));
      boolean worthRetrying =
          answer.kind() == Answer.Kind.UNANSWERED || answer.kind() == Answer.Kind.NOT_CHECKED;
      if (!worthRetrying
          || pause.toNanos() >= end - System.nanoTime()
          || signer.now().plus(pause).getEpochSecond() > expiresAt) {
        return new Delivery(outcome(answer.kind(), inDoubt), answer, attempts.size());
      }
      Thread.sleep(pause.toMillis());
    }
  }

  private static Delivery.Outcome outcome(Answer.Kind last, boolean inDoubt) {
    return switch (last) {
      case EFFECTED -> Delivery.Outcome.EFFECTED;
      case NOTHING_HAPPENED -> Delivery.Outcome.NOTHING_HAPPENED;
      case REFUSED, NOT_CHECKED -> inDoubt ? Delivery.Outcome.UNKNOWN : Delivery.Outcome.REFUSED;
      case UNANSWERED, UNKNOWN -> Delivery.Outcome.UNKNOWN;
    };
  }

  private static Duration min(Duration one, Duration other) {
    return one.compareTo(other) < 0 ? one : other;
  }
}
