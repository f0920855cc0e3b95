package dev.boundpermit.server.decider;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.server.log.RequestLogEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.regex.Matcher;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.QoSHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.Graceful;

/** Puts the routes on Jetty, and turns whatever goes wrong into a status and one line. */
final class DeciderHandler extends Handler.Abstract implements Graceful {
  private static final int MAX_BODY_BYTES = 1024 * 1024;

  /** Of Jetty's 200 threads, the rest stay free for admins, however slowly agents send bodies. */
  private static final int MOST_AGENT_CALLS_AT_ONCE = 128;

  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final Routes routes;
  private final BearerKeys keys;
  private volatile boolean isShutdown;

  private DeciderHandler(Decider decider, BearerKeys keys, List<VerificationKey> published) {
    this.routes = new Routes(decider, published);
    this.keys = keys;
  }

  /** Returns the whole service. The keys to publish are the issuer's. */
  public static Handler of(Decider decider, BearerKeys keys, List<VerificationKey> published) {
    QoSHandler queue = new QoSHandler(new DeciderHandler(decider, keys, published));
    queue.includePath("/v1/decide", "/v1/report");
    queue.setMaxRequestCount(MOST_AGENT_CALLS_AT_ONCE);
    // The others wait their turn with no thread, and none is turned away.
    queue.setMaxSuspendedRequestCount(-1);
    return queue;
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) {
    CompletableFuture<Routes.RouteResponse> answer;
    try {
      answer = route(request);
    } catch (IOException | RuntimeException e) {
      answer = CompletableFuture.failedFuture(e);
    }
    if (!answer.isDone()) {
      // The wait has a bound of its own, which may be past the connection's idle timeout.
      request.addIdleTimeoutListener(timeout -> false);
    }
    var unused =
        answer
            .exceptionally(failure -> refusal(failure, response))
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
    routes.approvals.endWaits();
    return CompletableFuture.allOf();
  }

  @Override
  public boolean isShutdown() {
    return isShutdown;
  }

  private static Routes.RouteResponse refusal(Throwable failure, Response response) {
    Problem problem =
        problem(
            failure instanceof CompletionException
                ? Objects.requireNonNullElse(failure.getCause(), failure)
                : failure);
    response.setStatus(problem.status);
    problem.fields.forEach(response.getHeaders()::put);
    return Routes.RouteResponse.json(Map.of("detail", Objects.toString(problem.getMessage())));
  }

  private static boolean send(Routes.RouteResponse answer, Response response, Callback done) {
    response.getHeaders().put("Cache-Control", "no-store");
    answer.fields().forEach(response.getHeaders()::put);
    response.write(true, ByteBuffer.wrap(answer.body().getBytes(US_ASCII)), done);
    return true;
  }

  private CompletableFuture<Routes.RouteResponse> route(Request request) throws IOException {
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
        return route.handler().answer(new Incoming(request, path, keys));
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
    } else if (failure instanceof IOException) {
      return new Problem(400, "the body did not arrive whole");
    } else if (failure instanceof DeciderException refusal) {
      Optional<Duration> wait = refusal.retryAfter();
      if (wait.isPresent()) {
        return new Problem(
            429, message, Map.of("Retry-After", Long.toString(wait.get().toSeconds())));
      }
      return switch (refusal.kind()) {
        case NOT_FOUND -> new Problem(404, message);
        case CONFLICT, NOT_RATIFIED -> new Problem(409, message);
        case INVALID -> new Problem(422, message);
        case UNAVAILABLE -> {
          LOG.log(System.Logger.Level.ERROR, message);
          yield new Problem(
              503,
              "the database has failed; repeat the call, with the same request_id",
              Map.of("Retry-After", "1"));
        }
      };
    }
    LOG.log(System.Logger.Level.ERROR, "a call failed", failure);
    return new Problem(500, "the call failed; the service's log says why");
  }

  private record Incoming(Request request, Matcher path, BearerKeys keys) implements Routes.Call {
    @Override
    public BearerKeys.Holder holder(BearerKeys.Role... roles) {
      return keys.require(
          List.of(roles), request.getHeaders().getValuesList("Authorization"), log());
    }

    @Override
    public RequestLogEntry log() {
      return RequestLogEntry.of(request);
    }

    @Override
    public Fields body() throws IOException {
      return parsed(bytes());
    }

    @Override
    public Fields optionalBody() throws IOException {
      byte[] body = bytes();
      // Some clients send null where they have no body.
      return List.of("", "null").contains(new String(body, US_ASCII).strip())
          ? new Fields(Map.of())
          : parsed(body);
    }

    @Override
    public Executor executor() {
      return request.getContext();
    }

    private byte[] bytes() throws IOException {
      if (request.getLength() > MAX_BODY_BYTES) {
        throw tooLarge();
      }
      try {
        return SavedFiles.readAtMost(
            Content.Source.asInputStream(request), MAX_BODY_BYTES, "the body");
      } catch (FormatException e) {
        throw tooLarge();
      }
    }

    private static Problem tooLarge() {
      return new Problem(413, "the body is larger than " + MAX_BODY_BYTES + " bytes");
    }

    private static Fields parsed(byte[] body) {
      try {
        return new Fields(StrictJson.object(ByteOrderMark.strip(body), JsonLimits.DEFAULT));
      } catch (FormatException e) {
        throw e.at("the body");
      }
    }

    @Override
    public long id() {
      return RequestBodies.id("id", path.group(1));
    }

    @Override
    public Optional<String> query(String name) {
      return PercentDecoding.pairs(Objects.toString(request.getHttpURI().getQuery(), "")).stream()
          .filter(pair -> pair.getKey().equals(name))
          .map(Map.Entry::getValue)
          .findFirst();
    }
  }
}
