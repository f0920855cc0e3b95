package dev.boundpermit.server.mcp;

import static dev.boundpermit.core.internal.text.Text.quote;
import static dev.boundpermit.server.mcp.wire.RpcException.INTERNAL_ERROR;
import static dev.boundpermit.server.mcp.wire.RpcException.INVALID_PARAMS;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.server.mcp.upstream.NoAnswerException;
import dev.boundpermit.server.mcp.upstream.ServerConnection;
import dev.boundpermit.server.mcp.upstream.ToolList;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The server's tools, and those of them that the client is offered. A server can change a tool
 * without saying so, and so nothing is blocked or offered by a list from an earlier request.
 */
final class ToolCatalog {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** What came of asking the server once. */
  private record Attempt(
      long startedAt,
      Map<String, @Nullable Object> params,
      @Nullable ToolList list,
      String fault) {}

  private final Gateway gateway;
  private final ServerConnection server;
  private final AtomicLong changes = new AtomicLong();
  private volatile @Nullable Attempt last;

  ToolCatalog(Gateway gateway, ServerConnection server) {
    this.gateway = gateway;
    this.server = server;
  }

  /** Adds to the server's capabilities that its tools may change, as they do with the policies. */
  static Message promiseChanges(Message answer) {
    Map<String, @Nullable Object> capabilities = Json.object(answer.result(), "capabilities");
    if (!(capabilities.get("tools") instanceof Map)) {
      return answer;
    }
    Object tools = Json.with(Json.object(capabilities, "tools"), "listChanged", true);
    return answer.withResult(
        Json.with(answer.result(), "capabilities", Json.with(capabilities, "tools", tools)));
  }

  void changed() {
    changes.incrementAndGet();
  }

  /** Returns the list that the server gave last, which may be out of date. */
  @Nullable ToolList lastListed() {
    Attempt attempt = last;
    return attempt == null ? null : attempt.list;
  }

  /** Counts the times that the server has said that its tools changed. */
  long changes() {
    return changes.get();
  }

  /**
   * Returns a list that was asked for after this call began, or throws {@link RpcException}.
   * Callers that arrive during one listing share the next.
   */
  ToolList current(Message like) {
    long arrivedAt = System.nanoTime();
    Map<String, @Nullable Object> params = like.paramsLikeThis();
    synchronized (this) {
      Attempt attempt = last;
      if (attempt == null || attempt.startedAt - arrivedAt <= 0 || !attempt.params.equals(params)) {
        attempt = ask(params);
        last = attempt;
      }
      if (attempt.list == null) {
        throw new RpcException(INTERNAL_ERROR, attempt.fault);
      }
      return attempt.list;
    }
  }

  /**
   * Answers {@code tools/list}, in one page, with the tools that have a policy and match its pin.
   */
  Message offer(Message request) {
    Object cursor = request.params().get("cursor");
    if (cursor != null && !cursor.equals("")) {
      throw new RpcException(INVALID_PARAMS, "the list has one page, so no cursor is valid");
    }
    ToolList list = current(request);
    if (list.lastPage().isError()) {
      return list.lastPage();
    }
    Policies.Known policies = gateway.policies.latest();
    List<Object> offered = new ArrayList<>();
    List<String> withoutPolicy = new ArrayList<>();
    for (String name : list.byName().keySet()) {
      if (policies.of(name).isEmpty()) {
        withoutPolicy.add(name);
      } else if (difference(policies, list, name).isEmpty()) {
        offered.add(list.named(name).get(0));
      }
    }
    if (!withoutPolicy.isEmpty()) {
      gateway.warnOnce(
          "tools with no policy for this agent are hidden: " + JsonWriter.brief(withoutPolicy));
    }
    Map<String, @Nullable Object> result = Json.only(list.lastPage().result(), "_meta"::equals);
    result.put("tools", offered);
    if (request.isStateless()) {
      result.putAll(Map.of("resultType", "complete", "cacheScope", "private", "ttlMs", 0));
    }
    return Message.result(null, result);
  }

  /** Returns how a tool differs from its pin, in words for a model, and tells the operator. */
  Optional<String> difference(Policies.Known policies, ToolList list, String name) {
    Optional<String> pin = policies.pin(name);
    if (pin.isEmpty() || pin.equals(list.definition(name))) {
      return Optional.empty();
    }
    ToolDifference difference = new ToolDifference(pin.get(), list.named(name));
    gateway.warnOnce(
        "the tool "
            + quote(name)
            + " is hidden and blocked, because it differs from its pin: "
            + difference.forOperator());
    return Optional.of(difference.forModel());
  }

  private Attempt ask(Map<String, @Nullable Object> params) {
    long startedAt = System.nanoTime();
    try {
      return new Attempt(startedAt, params, ToolList.fetch(server, params, TIMEOUT), "");
    } catch (NoAnswerException e) {
      return new Attempt(startedAt, params, null, "the tools could not be listed: " + e.reason());
    }
  }
}
