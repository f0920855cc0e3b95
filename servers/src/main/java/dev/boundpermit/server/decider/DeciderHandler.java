package dev.boundpermit.server.decider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.server.body.UnreadBody;
import dev.boundpermit.server.log.RequestLogEntry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.regex.Matcher;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.Graceful;

/** Puts the routes on Jetty, and turns whatever goes wrong into a status and one line. */
final class DeciderHandler extends Handler.Abstract implements Graceful {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final Routes routes;
  private final Authenticator authenticator;
  private final Capacity capacity;
  private volatile boolean isShutdown;

  /** The keys to publish are the issuer's. */
  DeciderHandler(
      Decider decider, BearerKeys keys, List<VerificationKey> published, Duration bodyTimeout) {
    this.routes = new Routes(decider, published);
    this.capacity = new Capacity(bodyTimeout);
    this.authenticator = new Authenticator(keys, decider.principals(), capacity);
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) {
    // Each wait has a bound of its own, which may be past the connection's idle timeout.
    request.addIdleTimeoutListener(timeout -> false);
    CompletableFuture<Routes.RouteResponse> answer;
    try {
      answer = route(request);
    } catch (RuntimeException e) {
      answer = CompletableFuture.failedFuture(e);
    }
    var unused =
        answer
            .handle(
                (ready, failure) ->
                    failure == null
                        ? success(ready, request, response)
                        : refusal(failure, request, response))
            .thenAccept(ready -> send(ready, response, done))
            .exceptionally(
                failure -> {
                  done.failed(failure);
                  return null;
                });
    return true;
  }

  @Override
  public CompletableFuture<Void> shutdown() {
    isShutdown = true;
    capacity.stop();
    routes.approvals.endWaits();
    return CompletableFuture.allOf();
  }

  @Override
  public boolean isShutdown() {
    return isShutdown;
  }

  private static Routes.RouteResponse success(
      Routes.RouteResponse answer, Request request, Response response) {
    if (!request.consumeAvailable()) {
      UnreadBody.closeAfter(request, response);
    }
    return answer;
  }

  private static Routes.RouteResponse refusal(
      Throwable failure, Request request, Response response) {
    Problem problem =
        problem(
            failure instanceof CompletionException
                ? Objects.requireNonNullElse(failure.getCause(), failure)
                : failure);
    if (problem.reason != null) {
      RequestLogEntry.of(request).reason(problem.reason);
    }
    if (problem.leavesBodyUnread || !request.consumeAvailable()) {
      UnreadBody.closeAfter(request, response);
    }
    response.setStatus(problem.status);
    problem.fields.forEach(response.getHeaders()::put);
    return Routes.RouteResponse.json(Map.of("detail", Objects.toString(problem.getMessage())));
  }

  private static void send(Routes.RouteResponse answer, Response response, Callback done) {
    response.getHeaders().put("Cache-Control", "no-store");
    answer.fields().forEach(response.getHeaders()::put);
    response.write(true, ByteBuffer.wrap(answer.body().getBytes(UTF_8)), done);
  }

  private CompletableFuture<Routes.RouteResponse> route(Request request) {
    for (Routes.Route route : routes.all) {
      Matcher path = route.pattern().matcher(Objects.toString(request.getHttpURI().getPath()));
      if (path.matches()) {
        RequestLogEntry.of(request).route(route.path());
        if (!route
            .method()
            .equals(request.getMethod().equals("HEAD") ? "GET" : request.getMethod())) {
          throw new Problem(
              405, "this route takes " + route.method(), Map.of("Allow", route.method()));
        }
        return route.roles().isEmpty()
            ? new IncomingCall(request, route, path, null, authenticator, capacity).answer()
            : authenticator
                .require(route.roles(), request)
                .thenCompose(
                    holder ->
                        new IncomingCall(request, route, path, holder, authenticator, capacity)
                            .answer());
      }
    }
    throw new Problem(404, "there is no such route");
  }

  private static Problem problem(Throwable failure) {
    String message = Objects.toString(failure.getMessage());
    if (failure instanceof Problem problem) {
      return problem;
    } else if (failure instanceof FormatException) {
      return new Problem(422, message);
    } else if (failure instanceof DeciderException refusal) {
      Optional<Duration> wait = refusal.retryAfter();
      if (wait.isPresent()) {
        return new Problem(
            429, message, Map.of("Retry-After", Long.toString(wait.get().toSeconds())));
      }
      return switch (refusal.kind()) {
        case NOT_FOUND -> new Problem(404, message);
        case FORBIDDEN -> new Problem(403, message);
        case CONFLICT, NOT_RATIFIED, AWAITS_SECOND_ADMIN -> new Problem(409, message);
        case INVALID -> new Problem(422, message);
        case UNAVAILABLE -> {
          LOG.log(System.Logger.Level.ERROR, message);
          yield new Problem(
              503,
              "the database or the signer has failed, and the service's log says which; repeat the call, with the same request_id",
              Map.of("Retry-After", "1"));
        }
      };
    }
    LOG.log(System.Logger.Level.ERROR, "a call failed", failure);
    return new Problem(500, "the call failed; the service's log says why");
  }
}
