package dev.boundpermit.server.decider;

import com.fasterxml.jackson.databind.util.RawValue;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Budgets;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.log.RequestLogEntry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What each route does. */
final class Routes {
  private static final List<Role> ANYONE = List.of();
  private static final List<Role> DECIDE = List.of(Role.DECIDE);
  private static final List<Role> ADMIN = List.of(Role.ADMIN);
  private static final List<Role> APPROVERS = List.of(Role.ADMIN, Role.APPROVE);
  private static final List<Role> PEOPLE = List.of(Role.ADMIN, Role.APPROVE, Role.AUDIT);
  private static final List<Role> AGENTS_AND_AUDITORS =
      List.of(Role.DECIDE, Role.ADMIN, Role.AUDIT);
  private static final List<Role> ANY_KEY = List.of(Role.values());

  /** One request, whose sender has one of the route's roles and whose body has arrived. */
  interface Call {
    /**
     * Returns the sender. The decider checks it again in any call that takes its caller or its
     * actor.
     */
    KeyHolder holder();

    /** Checks the sender again, for a call to the decider that does not take it. */
    KeyHolder holderNow();

    Fields body();

    /** Takes a request with no body as one with no members. */
    Fields optionalBody();

    /** Goes on with a call that has waited, when its caller's turn comes again. */
    CompletableFuture<RouteResponse> resume(Supplier<RouteResponse> work);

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

    RouteResponse withNextPage(String target) {
      Map<String, String> more = new HashMap<>(fields);
      more.put("Link", '<' + target + ">; rel=\"next\"");
      return new RouteResponse(more, body);
    }
  }

  record Health(String status, boolean killSwitch, long pendingIntents) {}

  /** The last member is always null here, and onedoor's clients look for it. */
  record KillSwitchState(
      boolean killSwitch, int revoked, @Nullable Object policyChangeWhileEngaged) {}

  interface RouteHandler {
    RouteResponse answer(Call call);
  }

  /** A handler that may wait, and holds no thread while it does. */
  interface AsyncRouteHandler {
    CompletableFuture<RouteResponse> answer(Call call);
  }

  /**
   * @param roles those of which the caller must have one; none if the route needs no key
   */
  record Route(
      String method, String path, List<Role> roles, Pattern pattern, AsyncRouteHandler handler) {
    Route(String method, String path, List<Role> roles, RouteHandler handler) {
      this(
          method,
          path,
          roles,
          pattern(path),
          call -> CompletableFuture.completedFuture(handler.answer(call)));
    }

    static Route async(String method, String path, List<Role> roles, AsyncRouteHandler handler) {
      return new Route(method, path, roles, pattern(path), handler);
    }

    private static Pattern pattern(String path) {
      return Pattern.compile(path.replace(".", "\\.").replace("{id}", "([^/]+)"));
    }
  }

  final List<Route> all;
  final ApprovalRoutes approvals;
  private final Decider decider;
  private final ProposalLocks proposalLocks = new ProposalLocks();

  Routes(Decider decider, List<VerificationKey> published) {
    this.decider = decider;
    approvals = new ApprovalRoutes(decider.approvals());
    ProofRoutes proofs = new ProofRoutes(decider, published);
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
            new Route("POST", "/v1/decide", DECIDE, this::decide),
            new Route(
                "POST",
                "/v1/report",
                DECIDE,
                call ->
                    decision(
                        call,
                        decider.report(call.holder().caller(), RequestBodies.report(call.body())))),
            new Route(
                "GET",
                "/v1/health",
                ANYONE,
                call -> {
                  decider.checkDatabase();
                  return RouteResponse.json(
                      new Health("ok", decider.killSwitch(), decider.pendingIntents()));
                }),
            new Route("GET", "/v1/approvals", PEOPLE, approvals::list),
            Route.async("GET", "/v1/approvals/{id}", ANY_KEY, approvals::read),
            new Route("POST", "/v1/approvals/{id}/grant", APPROVERS, approvals::grant),
            new Route("POST", "/v1/approvals/{id}/deny", APPROVERS, approvals::deny),
            new Route("POST", "/v1/approvals/{id}/approve", APPROVERS, approvals::approve),
            new Route(
                "POST",
                "/v1/approvals/{id}/cancel",
                DECIDE,
                call -> proposalLocks.oneAtATime(call.holder(), () -> approvals.cancel(call))),
            new Route("GET", "/v1/policies", DECIDE, this::policies),
            new Route("GET", "/v1/budgets", AGENTS_AND_AUDITORS, this::budgets),
            new Route("POST", "/v1/intents/{id}/release", ADMIN, this::release),
            new Route("POST", "/v1/killswitch", ADMIN, this::killSwitch),
            new Route("GET", "/.well-known/jwks.json", ANYONE, call -> keys),
            new Route("GET", "/v1/anchor", ANYONE, proofs::anchor),
            new Route("GET", "/v1/anchor/consistency", AGENTS_AND_AUDITORS, proofs::consistency),
            new Route("GET", "/v1/rows/{id}/proof", AGENTS_AND_AUDITORS, proofs::proof),
            new Route("GET", "/v1/rows/{id}/evidence", AGENTS_AND_AUDITORS, proofs::evidence),
            new Route("GET", "/v1/rows/{id}/page", AGENTS_AND_AUDITORS, proofs::page),
            new Route("GET", "/v1/status/{id}", ANYONE, this::statusList));
  }

  static RouteResponse decision(Call call, Decision decision) {
    call.log()
        .outcome(decision.kind().code())
        .reason(decision.reason().code())
        .detail("request_id", decision.requestId().toString())
        .detail("decision_id", decision.id());
    return RouteResponse.json(DecisionBody.of(decision));
  }

  private RouteResponse decide(Call call) {
    Fields body = call.body();
    ActionRequest request = RequestBodies.request(body);
    Supplier<Decision> write = () -> decider.decide(call.holder().caller(), request);
    return decision(
        call,
        body.has("approval_ref") ? proposalLocks.oneAtATime(call.holder(), write) : write.get());
  }

  private RouteResponse policies(Call call) {
    return RouteResponse.json(PoliciesBody.of(decider.policiesFor(call.holder().caller())));
  }

  private RouteResponse budgets(Call call) {
    KeyHolder holder = call.holderNow();
    String after = call.query("after").orElse("");
    Budgets.Page page =
        holder.role() == Role.DECIDE
            ? decider.budgets().of(holder.caller(), after)
            : decider.budgets().all(after);
    RouteResponse answer =
        RouteResponse.json(
            page.budgets().stream()
                .map(budget -> new RawValue(JsonWriter.ascii(budget.toJson())))
                .toList());
    return page.next().map(next -> answer.withNextPage("budgets?after=" + next)).orElse(answer);
  }

  private RouteResponse release(Call call) {
    return decision(
        call,
        decider.release(
            call.id(),
            call.holder().actor(),
            call.query("force").map(Boolean::parseBoolean).orElse(false)));
  }

  private RouteResponse killSwitch(Call call) {
    Actor by = call.holder().actor();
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
