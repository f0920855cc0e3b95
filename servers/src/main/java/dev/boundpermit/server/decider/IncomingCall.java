package dev.boundpermit.server.decider;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.body.ParsingCost;
import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.server.body.ReceivedBody;
import dev.boundpermit.server.body.RequestHeads;
import dev.boundpermit.server.decider.Routes.RouteResponse;
import dev.boundpermit.server.log.RequestLogEntry;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * Takes one authenticated call through its stages: its body arrives, it waits its turn, it runs.
 */
final class IncomingCall implements Routes.Call {
  /** A smaller answer fits in the socket's buffer, and leaves the heap at once. */
  private static final int UNCOUNTED_ANSWER_BYTES = 16 * 1024;

  private final Request request;
  private final Routes.Route route;
  private final Matcher path;
  private final @Nullable KeyHolder holder;
  private final Authenticator authenticator;
  private final Capacity capacity;
  private final boolean isPost;
  private @Nullable ReceivedBody body;

  /**
   * @param holder null on a route that needs no key
   */
  IncomingCall(
      Request request,
      Routes.Route route,
      Matcher path,
      @Nullable KeyHolder holder,
      Authenticator authenticator,
      Capacity capacity) {
    this.authenticator = authenticator;
    this.request = request;
    this.route = route;
    this.path = path;
    this.holder = holder;
    this.capacity = capacity;
    isPost = route.method().equals("POST");
  }

  CompletableFuture<RouteResponse> answer() {
    if (!isPost) {
      return get();
    }
    CompletableFuture<ReceivedBody> arrived = new CompletableFuture<>();
    capacity
        .readerFor(holder())
        .read(
            request,
            caller(),
            arrived::complete,
            fault -> arrived.completeExceptionally(Problem.ofUnread(fault)));
    return arrived.thenCompose(
        received -> {
          body = received;
          ParsingCost cost = ParsingCost.ofJson();
          received.pieces().forEach(cost::add);
          return run(capacity.costOfWrite(holder(), cost.bytes()), received::close);
        });
  }

  @Override
  public KeyHolder holder() {
    return requireNonNull(holder, "the route takes no key");
  }

  @Override
  public KeyHolder holderNow() {
    return authenticator.again(holder(), route.roles(), log());
  }

  @Override
  public RequestLogEntry log() {
    return RequestLogEntry.of(request);
  }

  @Override
  public Fields body() {
    return parsed(requireNonNull(body).bytes());
  }

  @Override
  public Fields optionalBody() {
    byte[] bytes = requireNonNull(body).bytes();
    // Some clients send null where they have no body.
    return List.of("", "null").contains(new String(bytes, US_ASCII).strip())
        ? new Fields(Map.of())
        : parsed(bytes);
  }

  @Override
  public CompletableFuture<RouteResponse> resume(Supplier<RouteResponse> work) {
    return inTurn(0, work);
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

  /**
   * Jetty does not notice that a waiting caller has hung up, so a queue could grow past any limit
   * on connections. The count ends with the call's first turn, since long polls have their own
   * limit.
   */
  private CompletableFuture<RouteResponse> get() {
    var head = capacity.hold(holder, caller(), RequestHeads.cost(request));
    return run(0, head::close).thenApply(this::counted);
  }

  /** Runs the route's handler in the call's turn, and then gives back what the call has held. */
  @SuppressWarnings("FutureReturnValueIgnored") // The inner future is composed.
  private CompletableFuture<RouteResponse> run(long bytes, Runnable release) {
    Supplier<CompletableFuture<RouteResponse>> work =
        () -> {
          try {
            return route.handler().answer(this);
          } finally {
            release.run();
          }
        };
    // The turn may never come, and to release twice does no harm.
    return inTurn(bytes, work)
        .thenCompose(answer -> answer)
        .whenComplete((answer, failure) -> release.run());
  }

  private <T> CompletableFuture<T> inTurn(long bytes, Supplier<T> work) {
    return capacity
        .queueFor(holder, isPost)
        .submit(caller(), bytes, request.getComponents().getExecutor(), work);
  }

  /** Only the answer to a GET may be refused, since nothing was changed. */
  private RouteResponse counted(RouteResponse answer) {
    int bytes = answer.body().length();
    if (bytes > UNCOUNTED_ANSWER_BYTES) {
      var held = capacity.hold(holder, caller(), bytes);
      Request.addCompletionListener(request, failure -> held.close());
    }
    return answer;
  }

  /** Callers with no key count by route, so that health checks cannot crowd out status lists. */
  private String caller() {
    return holder == null ? route.path() : holder.name();
  }

  private Fields parsed(byte[] bytes) {
    try {
      return new Fields(StrictJson.object(ByteOrderMark.strip(bytes), JsonLimits.DEFAULT));
    } catch (FormatException e) {
      boolean isEncoded = request.getHeaders().contains("Content-Encoding");
      throw e.at(
          isEncoded ? "the body, whose Content-Encoding this service does not undo" : "the body");
    }
  }
}
