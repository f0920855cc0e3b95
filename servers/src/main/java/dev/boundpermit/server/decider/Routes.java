package dev.boundpermit.server.decider;

import com.fasterxml.jackson.databind.util.RawValue;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.server.decider.BearerKeys.Role;
import dev.boundpermit.server.log.RequestLogEntry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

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

    RequestLogEntry log();
  }

  record RouteResponse(Map<String, String> fields, String body) {
    static RouteResponse json(Object value) {
      return new RouteResponse(
          Map.of("Content-Type", "application/json"), ResponseJson.write(value));
    }
  }

  record Health(String status, boolean killSwitch, long pendingIntents) {}

  /** The last member is always null here, and onedoor's clients look for it. */
  record KillSwitchState(
      boolean killSwitch, int revoked, @Nullable Object policyChangeWhileEngaged) {}

  interface RouteHandler {
    RouteResponse answer(Call call) throws IOException;
  }

  /** A handler that may wait, and holds no thread while it does. */
  interface AsyncRouteHandler {
    CompletableFuture<RouteResponse> answer(Call call) throws IOException;
  }

  record Route(String method, String path, Pattern pattern, AsyncRouteHandler handler) {
    Route(String method, String path, RouteHandler handler) {
      this(
          method,
          path,
          pattern(path),
          call -> CompletableFuture.completedFuture(handler.answer(call)));
    }

    static Route async(String method, String path, AsyncRouteHandler handler) {
      return new Route(method, path, pattern(path), handler);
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
    RouteResponse keys =
        RouteResponse.json(
            Map.of(
                "keys",
                published.stream()
                    .map(
                        key ->
                            new RawValue(
                                key.withKeyId(key.keyId().orElse(key.thumbprint())).toJwk()))
                    .toList()));
    all =
        List.of(
            new Route(
                "POST",
                "/v1/decide",
                call ->
                    decision(
                        call,
                        decider.decide(
                            call.holder(Role.DECIDE).caller(),
                            RequestBodies.request(call.body())))),
            new Route(
                "POST",
                "/v1/report",
                call ->
                    decision(
                        call,
                        decider.report(
                            call.holder(Role.DECIDE).caller(), RequestBodies.report(call.body())))),
            new Route(
                "GET",
                "/v1/health",
                call -> {
                  decider.checkDatabase();
                  return RouteResponse.json(
                      new Health("ok", decider.killSwitch(), decider.pendingIntents()));
                }),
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

  static RouteResponse decision(Call call, Decision decision) {
    call.log()
        .outcome(decision.kind().code())
        .reason(decision.reason().code())
        .detail("request_id", decision.requestId().toString())
        .detail("decision_id", decision.id());
    return RouteResponse.json(DecisionBody.of(decision));
  }

  private RouteResponse release(Call call) {
    String by = call.holder(Role.ADMIN).name();
    return decision(
        call,
        call.query("force").map(Boolean::parseBoolean).orElse(false)
            ? decider.forceRelease(call.id(), by)
            : decider.release(call.id(), by));
  }

  private RouteResponse killSwitch(Call call) throws IOException {
    String by = call.holder(Role.ADMIN).name();
    boolean on = RequestBodies.flag(call.body(), "engaged");
    call.log().detail("kill_switch", on ? "on" : "off");
    return RouteResponse.json(new KillSwitchState(on, decider.setKillSwitch(on, by), null));
  }

  private RouteResponse statusList(Call call) {
    return new RouteResponse(
        Map.of("Content-Type", "application/" + StatusList.TYPE),
        decider
            .statusList(call.id())
            .orElseThrow(() -> new Problem(404, "there is no such status list")));
  }
}
