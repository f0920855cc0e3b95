package dev.boundpermit.agent.internal.routine;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.internal.journal.Ending;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.BoundedExchange;
import dev.boundpermit.core.internal.http.CountingBody;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;

/**
 * Sends a request whose policy mints no permit. Nothing stops the API from acting on it twice, so
 * it goes out once, and only its status says what happened.
 */
final class UnpermittedRequest {
  private static final int MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

  private UnpermittedRequest() {}

  static Ending send(HttpClient client, HttpRequest request, Duration timeout)
      throws InterruptedException {
    CountingBody body = new CountingBody(request.bodyPublisher().orElseThrow(), 1);
    HttpRequest once =
        HttpRequest.newBuilder(request, (name, value) -> true)
            .method(request.method(), body)
            .build();
    Response response;
    try {
      response = BoundedExchange.send(client, once, timeout, MAX_RESPONSE_BYTES);
    } catch (IOException e) {
      return body.close() == 0
          ? Ending.of(
              Outcome.Kind.NOT_DONE,
              "unreachable",
              "the API could not be reached: " + BoundedExchange.describe(request, e))
          : Ending.of(
              Outcome.Kind.UNKNOWN,
              "no_answer",
              "the API gave no answer: " + BoundedExchange.describe(request, e));
    }
    if (wantsPermit(response)) {
      return Ending.of(
          Outcome.Kind.NOT_DONE,
          "no_permit",
          "the API wants a permit, and the policy mints none; give the policy present_bound and"
              + " bound_permit_action_type");
    }
    String detail = "the API answered " + response.status();
    Ending ending =
        switch (response.status() / 100) {
          case 2 -> Ending.of(Outcome.Kind.DONE, "done", detail);
          case 4 -> Ending.of(Outcome.Kind.FAILED, "api_error", detail);
          default -> Ending.of(Outcome.Kind.UNKNOWN, "effect_unknown", detail);
        };
    return ending.withResponse(response);
  }

  private static boolean wantsPermit(Response response) {
    try {
      return response.status() == 403
          && new Fields(StrictJson.object(response.body(), JsonLimits.DEFAULT)).count("step") == 1;
    } catch (FormatException isAnotherAnswer) {
      return false;
    }
  }
}
