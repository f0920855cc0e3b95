package dev.boundpermit.agent.internal.routine;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.internal.decider.Backoff;
import dev.boundpermit.agent.internal.decider.HttpClients;
import dev.boundpermit.agent.internal.journal.ApiRequest;
import dev.boundpermit.agent.internal.journal.Ending;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.issuer.Closing;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.issuer.ConfirmationVerifier;
import dev.boundpermit.issuer.Delivery;
import dev.boundpermit.issuer.PermitClient;
import dev.boundpermit.issuer.RequestSigner;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The APIs that an agent knows, and the sending and closing of their permits. */
public final class Recipients {
  /** The reason for doubt after a success with no valid confirmation. Something may have acted. */
  static final String UNCONFIRMED = "unconfirmed";

  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  /** A close is quick, and a requester may be waiting for it. */
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

  /** One API. */
  public record Api(String audience, URI url, List<VerificationKey> confirmationKeys) {}

  private record Connection(Api api, HttpClient http, PermitClient client) {}

  private final Map<String, Connection> byAudience = new LinkedHashMap<>();
  private final @Nullable String thumbprint;
  private final Duration timeout;
  private final Duration closeTimeout;
  private final Clock clock;

  public Recipients(
      @Nullable Signer key,
      List<Api> apis,
      @Nullable HttpClient given,
      Duration timeout,
      Clock clock) {
    this.thumbprint = key == null ? null : key.verificationKey().thumbprint();
    this.timeout = timeout;
    this.closeTimeout = Collections.min(List.of(timeout, CLOSE_TIMEOUT));
    this.clock = clock;
    HttpClient http = given;
    for (Api api : apis) {
      http = http == null ? HttpClients.direct() : http;
      ConfirmationVerifier confirmations =
          ConfirmationVerifier.of(api.audience(), api.confirmationKeys().get(0));
      for (VerificationKey other :
          api.confirmationKeys().subList(1, api.confirmationKeys().size())) {
        confirmations = confirmations.and(api.audience(), other);
      }
      RequestSigner signer = RequestSigner.of(requireNonNull(key)).withClock(clock);
      byAudience.put(
          api.audience(), new Connection(api, http, PermitClient.of(signer, confirmations)));
    }
  }

  public @Nullable String thumbprint() {
    return thumbprint;
  }

  /** Returns the name of the API that has the longest URL above this one. */
  public String audienceAt(URI url) {
    String address = url.getScheme() + "://" + url.getRawAuthority() + url.getRawPath() + '/';
    return byAudience.values().stream()
        .map(Connection::api)
        .filter(api -> address.startsWith(FetchUrls.folder(api.url())))
        .max(Comparator.comparing(api -> api.url().getRawPath().length()))
        .orElseThrow(
            () ->
                new FormatException(
                    "the agent has no recipient whose URL is above " + quote(address)))
        .audience();
  }

  /**
   * Sends a request, and with a permit retries it.
   *
   * @param wasSentBefore whether an earlier process may have sent it, so that a refusal proves
   *     nothing
   */
  Ending deliver(ApiRequest request, @Nullable String permit, boolean wasSentBefore) {
    Outcome.Kind ifRefused = wasSentBefore ? Outcome.Kind.UNKNOWN : Outcome.Kind.NOT_DONE;
    Connection to = byAudience.get(request.audience());
    if (to == null) {
      return Ending.of(ifRefused, "not_sent", "the agent no longer knows the API");
    }
    try {
      HttpRequest built = request.to(to.api().url());
      if (permit == null) {
        return UnpermittedRequest.send(to.http(), built, timeout);
      }
      PermitClient client = to.client().withTimeLimit(timeout);
      return ending(
          wasSentBefore
              ? client.resend(to.http(), built, permit)
              : client.send(to.http(), built, permit));
    } catch (IOException | IllegalArgumentException | SigningException nothingWasSent) {
      return Ending.of(
          ifRefused, "not_sent", "it could not be signed: " + nothingWasSent.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Ending.of(
          Outcome.Kind.UNKNOWN, "no_answer", "it was interrupted while it was being sent");
    }
  }

  private static Ending ending(Delivery delivery) {
    Response response = delivery.response().orElse(null);
    Confirmation confirmation = delivery.confirmation().orElse(null);
    String detail = delivery.detail();
    if (confirmation == null
        && response != null
        && response.headers().containsKey(ConfirmationFormat.FIELD)) {
      detail += "; check the agent's copy of the API's public key (--recipient-key)";
      LOG.log(System.Logger.Level.WARNING, detail);
    }
    if (delivery.outcome() == Delivery.Outcome.EFFECTED) {
      return done(requireNonNull(confirmation)).withResponse(response);
    } else if (delivery.outcome() == Delivery.Outcome.NOTHING_HAPPENED) {
      return Ending.of(
              Outcome.Kind.NOT_DONE, "declined", "the API has confirmed that it did nothing")
          .confirmedBy(requireNonNull(confirmation))
          .withResponse(response);
    } else if (delivery.outcome() == Delivery.Outcome.REFUSED) {
      return response == null
          ? Ending.of(
              Outcome.Kind.NOT_DONE, "unreachable", "the API could not be reached: " + detail)
          : Ending.of(Outcome.Kind.NOT_DONE, "refused", "the API turned it away: " + detail)
              .withResponse(response);
    } else if (confirmation != null
        && confirmation.outcome() == Confirmation.Outcome.EFFECT_UNKNOWN) {
      return Ending.of(
              Outcome.Kind.UNKNOWN,
              "effect_unknown",
              "the API answered "
                  + requireNonNull(response).status()
                  + ", and does not know itself")
          .confirmedBy(confirmation)
          .withResponse(response);
    } else if (confirmation != null
        && confirmation.reason().equals(Optional.of("idempotency-conflict"))) {
      return Ending.of(
          Outcome.Kind.UNKNOWN,
          "unfinished",
          "the API began the action and has not finished it; if its process stopped, its operator must"
              + " find out what happened, and record that with permit store resolve");
    } else if (response != null && response.status() / 100 == 2) {
      return Ending.of(
          Outcome.Kind.UNKNOWN,
          UNCONFIRMED,
          "the API answered " + response.status() + ", and did not confirm it: " + detail);
    } else if (response != null && response.status() / 100 == 3) {
      return Ending.of(
          Outcome.Kind.UNKNOWN,
          "redirected",
          "the API's address answered "
              + response.status()
              + ", a redirect to "
              + quote(String.join(",", response.headers().getOrDefault("Location", List.of())))
              + ", which a signed request cannot follow; give the agent the final address (--upstream)");
    }
    return Ending.of(Outcome.Kind.UNKNOWN, "no_answer", "the API did not confirm it: " + detail);
  }

  /** Closes a permit, and tries again for a moment. Returns nothing if no close could be sent. */
  Optional<Closing> close(ApiRequest request, String permit) throws InterruptedException {
    Connection to = byAudience.get(request.audience());
    if (to == null) {
      return Optional.empty();
    }
    Backoff backoff = new Backoff(closeTimeout.dividedBy(5));
    try {
      while (true) {
        Closing closing =
            to.client()
                .withTimeLimit(closeTimeout)
                .close(to.http(), PermitClient.closeUrl(to.api().url()), permit);
        if (closing.outcome() != Closing.Outcome.UNANSWERED || !backoff.pause(Duration.ZERO)) {
          return Optional.of(closing);
        }
      }
    } catch (IllegalArgumentException | SigningException cannotSign) {
      return Optional.empty();
    }
  }

  boolean isAlive(String permit) {
    return CompactJws.parse(permit, JsonLimits.HIGHEST).claims().get("exp")
            instanceof BigInteger seconds
        && clock.instant().getEpochSecond() <= seconds.longValue();
  }

  static Ending done(Confirmation confirmation) {
    return Ending.of(
            Outcome.Kind.DONE,
            "done",
            "the API has confirmed it as " + quote(confirmation.actionId().orElse("")))
        .confirmedBy(confirmation);
  }
}
