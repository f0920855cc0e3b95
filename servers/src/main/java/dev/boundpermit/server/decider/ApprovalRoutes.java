package dev.boundpermit.server.decider;

import com.fasterxml.jackson.databind.util.RawValue;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Approvals;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.decider.Routes.Call;
import dev.boundpermit.server.decider.Routes.RouteResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** What the routes under /v1/approvals do. */
final class ApprovalRoutes {
  record Granted(String status, long approvalId) {}

  private static final int LONGEST_WAIT_SECONDS = 60;

  /** A waiting call holds no thread, but it does hold a connection. */
  private static final int MOST_WAITING_FOR_A_KEY = 1024;

  private final Approvals approvals;
  private final Map<String, Semaphore> places = new ConcurrentHashMap<>();

  private final Set<Runnable> waiting = ConcurrentHashMap.newKeySet();
  private volatile boolean isStopping;

  ApprovalRoutes(Approvals approvals) {
    this.approvals = approvals;
  }

  RouteResponse list(Call call) {
    var unusedCheck = call.holderNow();
    List<Approval> page =
        approvals.pendingBefore(
            call.query("before").map(id -> RequestBodies.id("before", id)).orElse(Long.MAX_VALUE));
    // Written one by one, so that only one proposal's parameters are parsed at a time.
    RouteResponse answer =
        RouteResponse.json(
            page.stream()
                .map(one -> new RawValue(ResponseJson.write(ApprovalBody.of(one))))
                .toList());
    long last = page.isEmpty() ? 0 : page.get(page.size() - 1).id();
    return approvals.pendingBefore(last).isEmpty()
        ? answer
        : answer.withNextPage("approvals?before=" + last);
  }

  CompletableFuture<RouteResponse> read(Call call) {
    KeyHolder holder = call.holder();
    Duration wait = call.query("wait").map(ApprovalRoutes::timeout).orElse(Duration.ZERO);
    Approval approval = named(call);
    if (wait.isZero() || approval.state() != Approval.State.PENDING) {
      return CompletableFuture.completedFuture(RouteResponse.json(ApprovalBody.of(approval)));
    }
    // It is read again in the call's turn, so that the queue holds no proposal, which may be large.
    return whenAnswered(holder, approval, wait)
        .thenCompose(unused -> call.resume(() -> RouteResponse.json(ApprovalBody.of(named(call)))));
  }

  RouteResponse grant(Call call) {
    Approval.State state = approvals.grant(call.id(), call.holder().actor(), comment(call));
    return RouteResponse.json(
        new Granted(state == Approval.State.GRANTED ? "approved" : state.code(), call.id()));
  }

  RouteResponse deny(Call call) {
    approvals.deny(call.id(), call.holder().actor(), comment(call));
    return RouteResponse.json(Map.of("status", "denied"));
  }

  RouteResponse approve(Call call) {
    return Routes.decision(
        call, approvals.approve(call.id(), call.holder().actor(), comment(call)));
  }

  RouteResponse cancel(Call call) {
    approvals.cancel(call.holder().caller(), call.id());
    return RouteResponse.json(Map.of("status", "cancelled"));
  }

  /** Answers the calls that wait, now and from now on, so that the service can stop. */
  void endWaits() {
    isStopping = true;
    waiting.forEach(Runnable::run);
  }

  private Approval named(Call call) {
    KeyHolder holder = call.holderNow();
    return holder.role() == Role.DECIDE
        ? approvals.get(holder.caller(), call.id())
        : approvals.get(call.id());
  }

  private CompletableFuture<Approval> whenAnswered(
      KeyHolder holder, Approval pending, Duration wait) {
    Semaphore free =
        places.computeIfAbsent(holder.name(), name -> new Semaphore(MOST_WAITING_FOR_A_KEY));
    if (!free.tryAcquire()) {
      throw new Problem(
          429,
          "this key has " + MOST_WAITING_FOR_A_KEY + " calls waiting already",
          Map.of("Retry-After", "1"));
    }
    CompletableFuture<Approval> answered = approvals.whenAnswered(pending, wait);
    Runnable end =
        () ->
            answered.completeExceptionally(
                new Problem(
                    503, "the service is stopping; repeat the call", Map.of("Retry-After", "1")));
    waiting.add(end);
    if (isStopping) {
      // The call was still in a queue when the other waits were ended.
      end.run();
    }
    return answered.whenComplete(
        (approval, failure) -> {
          waiting.remove(end);
          free.release();
        });
  }

  private static Duration timeout(String seconds) {
    if (!seconds.matches("[0-9]{1,18}")) {
      throw new FormatException("wait must be a whole number of seconds, from 0");
    }
    return Duration.ofSeconds(Math.min(Long.parseLong(seconds), LONGEST_WAIT_SECONDS));
  }

  private static String comment(Call call) {
    return call.optionalBody().optionalString("comment").orElse("");
  }
}
