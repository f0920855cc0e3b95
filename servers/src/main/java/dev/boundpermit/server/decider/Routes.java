package dev.boundpermit.server.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.server.decider.BearerKeys.Role;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;

/** What each route does. */
final class Routes {
  /** One request, whose body is read only when its sender is known. */
  interface Call {
    BearerKeys.Holder holder(Role... roles);

    Fields body() throws IOException;

    /** Takes a request with no body as one with no members. */
    Fields optionalBody() throws IOException;

    /** Returns the server's threads, on which a call that has waited goes on. */
    Executor executor();

    /** Returns the path's {@code {id}}. */
    long id();

    Optional<String> query(String name);
  }

  record Answer(Map<String, String> fields, String body) {
    static Answer json(Object value) {
      return new Answer(Map.of("Content-Type", "application/json"), JsonWriter.compact(value));
    }
  }

  interface Work {
    Answer answer(Call call) throws IOException;
  }

  /** Work that may wait, and holds no thread while it does. */
  interface AsyncWork {
    CompletableFuture<Answer> answer(Call call) throws IOException;
  }

  record Route(String method, String path, Pattern pattern, AsyncWork work) {
    Route(String method, String path, Work work) {
      this(
          method,
          path,
          pattern(path),
          call -> CompletableFuture.completedFuture(work.answer(call)));
    }

    static Route async(String method, String path, AsyncWork work) {
      return new Route(method, path, pattern(path), work);
    }

    private static Pattern pattern(String path) {
      return Pattern.compile(path.replace(".", "\\.").replace("{id}", "([^/]+)"));
    }
  }

  final List<Route> all;
  final ApprovalRoutes approvals;
  private final Decider decider;

  Routes(Decider decider, List<VerificationKey> published) {
    this.decider = decider;
    approvals = new ApprovalRoutes(decider.approvals());
    Answer keys =
        Answer.json(
            Map.of(
                "keys",
                published.stream()
                    .map(
                        key ->
                            ResponseBodies.object(
                                key.withKeyId(key.keyId().orElse(key.thumbprint())).toJwk()))
                    .toList()));
    all =
        List.of(
            new Route(
                "POST",
                "/v1/decide",
                call ->
                    decision(
                        decider.decide(
                            call.holder(Role.DECIDE).caller(),
                            RequestBodies.request(call.body())))),
            new Route(
                "POST",
                "/v1/report",
                call ->
                    decision(
                        decider.report(
                            call.holder(Role.DECIDE).caller(), RequestBodies.report(call.body())))),
            new Route(
                "GET",
                "/v1/health",
                call ->
                    Answer.json(
                        JsonValues.members(
                            "status",
                            "ok",
                            "kill_switch",
                            decider.killSwitch(),
                            "pending_intents",
                            decider.pendingIntents()))),
            new Route("GET", "/v1/approvals", approvals::list),
            Route.async("GET", "/v1/approvals/{id}", approvals::read),
            new Route("POST", "/v1/approvals/{id}/grant", approvals::grant),
            new Route("POST", "/v1/approvals/{id}/deny", approvals::deny),
            new Route("POST", "/v1/approvals/{id}/approve", approvals::approve),
            new Route("POST", "/v1/approvals/{id}/cancel", approvals::cancel),
            new Route("POST", "/v1/intents/{id}/release", this::release),
            new Route("POST", "/v1/killswitch", this::killSwitch),
            new Route("GET", "/.well-known/jwks.json", call -> keys),
            new Route("GET", "/v1/status/{id}", this::statusList));
  }

  private static Answer decision(Decision decision) {
    return Answer.json(ResponseBodies.decision(decision));
  }

  private Answer release(Call call) {
    String by = call.holder(Role.ADMIN).name();
    return decision(
        call.query("force").map(Boolean::parseBoolean).orElse(false)
            ? decider.forceRelease(call.id(), by)
            : decider.release(call.id(), by));
  }

  private Answer killSwitch(Call call) throws IOException {
    String by = call.holder(Role.ADMIN).name();
    boolean on = RequestBodies.flag(call.body(), "engaged");
    return Answer.json(
        JsonValues.members(
            "kill_switch",
            on,
            "revoked",
            decider.setKillSwitch(on, by),
            "policy_change_while_engaged",
            null));
  }

  private Answer statusList(Call call) {
    return new Answer(
        Map.of("Content-Type", "application/" + StatusList.TYPE),
        decider
            .statusList(call.id())
            .orElseThrow(() -> new Problem(404, "there is no such status list")));
  }
}
