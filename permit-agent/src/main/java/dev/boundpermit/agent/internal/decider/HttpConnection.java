package dev.boundpermit.agent.internal.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.BoundedExchange;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls the decider's service, or onedoor's, which has the same routes to decide and to report. */
public final class HttpConnection implements DeciderConnection {
  private static final Duration TIMEOUT = Duration.ofSeconds(8);
  private static final int MAX_ANSWER_BYTES = 16 * 1024 * 1024;

  private final String base;
  private final String authorization;
  private final HttpClient client;

  public HttpConnection(URI url, String bearerKey, HttpClient client) {
    if (!bearerKey.strip().matches("[!-~]+")) {
      throw new FormatException(
          "the decider's bearer key is empty, or has a space or a character that is not ASCII");
    }
    this.base = FetchUrls.folder(FetchUrls.prefix("the decider's URL", url));
    this.authorization = "Bearer " + bearerKey.strip();
    this.client = client;
  }

  @Override
  public DeciderAnswer decide(Question question, UUID request, long approval)
      throws DeciderFault, InterruptedException {
    Map<String, @Nullable Object> body = question.toJson();
    body.put("request_id", request.toString());
    if (approval != 0) {
      body.put("approval_ref", approval);
    }
    return call("decide", body, Duration.ZERO, HttpConnection::answer);
  }

  private static DeciderAnswer answer(Fields json) {
    String decision = json.string("decision");
    String row = decision.equals("permitted") ? "intent_audit_id" : "audit_id";
    boolean needsRow = decision.equals("permitted") || decision.equals("pending");
    return new DeciderAnswer(
        decision,
        json.string("reason"),
        json.optionalString("detail").orElse(""),
        UUID.fromString(json.string("request_id")),
        needsRow || json.has(row) ? json.count(row) : 0,
        decision.equals("proposed") ? json.count("approval_id") : 0,
        json.optionalString("present_bound").orElse(null),
        json.optionalString("bound_permit").orElse(null),
        json.has("withheld") && json.flag("withheld"));
  }

  @Override
  public ApprovalStatus approval(long id, Duration wait) throws DeciderFault, InterruptedException {
    long seconds = wait.plusMillis(999).toSeconds();
    return call(
        "approvals/" + id + "?wait=" + seconds,
        null,
        Duration.ofSeconds(seconds),
        json ->
            new ApprovalStatus(
                json.string("state"),
                json.has("used_by")
                    ? UUID.fromString(json.object("used_by").string("request_id"))
                    : null));
  }

  @Override
  public void cancel(long approval) throws DeciderFault, InterruptedException {
    call("approvals/" + approval + "/cancel", Map.of(), Duration.ZERO, json -> json);
  }

  @Override
  public String report(OutcomeReport report) throws DeciderFault, InterruptedException {
    Map<String, @Nullable Object> body =
        JsonValues.members(
            "intent_audit_id", report.intent(),
            "request_id", report.request().toString(),
            "outcome", report.outcome(),
            "no_effect", report.noEffect(),
            "error", report.error(),
            "confirmation", report.confirmation());
    body.values().removeIf(Objects::isNull);
    return call(
        "report",
        body,
        Duration.ZERO,
        json -> {
          var unusedButRequired = json.string("decision");
          return json.optionalString("detail").orElse("");
        });
  }

  @Override
  public PolicyList policies() throws DeciderFault, InterruptedException {
    return call("policies", null, Duration.ZERO, PolicyList::of);
  }

  @CanIgnoreReturnValue
  private <T> T call(
      String route,
      @Nullable Map<String, @Nullable Object> body,
      Duration wait,
      Function<Fields, T> reader)
      throws DeciderFault, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + "v1/" + route))
            .header("Authorization", authorization);
    if (body != null) {
      request
          .header("Content-Type", "application/json")
          .POST(HttpRequest.BodyPublishers.ofByteArray(ExactJson.utf8(body)));
    }
    Response response;
    try {
      response =
          BoundedExchange.send(client, request.build(), TIMEOUT.plus(wait), MAX_ANSWER_BYTES);
    } catch (IOException e) {
      boolean neverConnected =
          e.getCause() instanceof ConnectException
              || e.getCause() instanceof HttpConnectTimeoutException;
      throw new DeciderFault(
          neverConnected ? DeciderFault.Kind.NOT_SENT : DeciderFault.Kind.LOST,
          "the decider at " + base + " gave no answer: " + BoundedExchange.describe(e));
    }
    if (response.status() != 200) {
      throw fault(response);
    }
    try {
      return reader.apply(json(response));
    } catch (IllegalArgumentException e) {
      throw new DeciderFault(
          DeciderFault.Kind.LOST,
          "the answer from " + base + " is not that of a decider: " + e.getMessage());
    }
  }

  private DeciderFault fault(Response response) {
    int status = response.status();
    DeciderFault.Kind kind =
        switch (status) {
          case 400, 413, 422 -> DeciderFault.Kind.INVALID;
          // A load balancer with no node behind it answers 404 too, and must not end a report.
          case 404, 405 ->
              detail(response).isEmpty() ? DeciderFault.Kind.REFUSED : DeciderFault.Kind.NOT_FOUND;
          case 401, 403 -> DeciderFault.Kind.WRONG_KEY;
          case 409 -> DeciderFault.Kind.CONFLICT;
          case 408, 429 -> DeciderFault.Kind.RATE_LIMITED;
          default -> status >= 500 ? DeciderFault.Kind.LOST : DeciderFault.Kind.REFUSED;
        };
    String seconds = String.join(",", response.headers().getOrDefault("Retry-After", List.of()));
    return new DeciderFault(
        kind,
        (kind == DeciderFault.Kind.WRONG_KEY
                ? "the agent's bearer key (PERMIT_DECIDE_KEY) was not accepted: "
                : "")
            + "the decider at "
            + base
            + " answered "
            + status
            + detail(response),
        Duration.ofSeconds(seconds.matches("[0-9]{1,6}") ? Long.parseLong(seconds) : 0));
  }

  private static String detail(Response response) {
    try {
      return ": " + Text.shorten(json(response).string("detail"));
    } catch (FormatException hasNone) {
      return "";
    }
  }

  private static Fields json(Response response) {
    return new Fields(StrictJson.object(response.body(), JsonLimits.HIGHEST));
  }
}
