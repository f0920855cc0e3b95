package dev.boundpermit.server.mcp;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.ToolResult;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.server.mcp.upstream.Exchange;
import dev.boundpermit.server.mcp.upstream.NoAnswerException;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A permitted call, from the moment that it is sent until the server's last word on it. That may
 * take several of the client's requests, if the server asks for input or starts a task.
 */
final class ServerCall {
  private final Session session;
  private final Duration timeout;
  private final Map<String, String> headers;
  private final ClientRequest first;
  private final boolean isReadOnly;

  /** The client's latest request, and the call in it. */
  private ClientRequest request;

  private ToolRequest call;
  private @Nullable Exchange exchange;
  private @Nullable ServerTask task;
  private @Nullable Message answer;

  ServerCall(
      Session session,
      ClientRequest request,
      ToolRequest call,
      Map<String, String> headers,
      boolean isReadOnly) {
    this.isReadOnly = isReadOnly;
    this.session = session;
    this.timeout = session.gateway.settings.timeout();
    this.headers = headers;
    this.first = request;
    this.request = request;
    this.call = call;
  }

  ToolResult run() {
    try {
      Message latest = send(null);
      while ("input_required".equals(latest.result().get("resultType"))) {
        awaitInput(latest);
        latest = send(latest.result().get(ToolRequest.STATE));
      }
      task = ServerTask.in(latest, call, session.server).orElse(null);
      if (task != null) {
        session.tasks.started(task);
        request.answer(latest);
        latest = task.await(timeout);
      }
      if (!ToolAnswers.isFinal(latest)) {
        return ToolResult.unknown(
            "the server's answer is of a kind that the gateway does not know");
      }
      answer = latest;
      return ToolAnswers.toResult(latest);
    } catch (NoAnswerException e) {
      return e.mayHaveRun() || task != null || !request.equals(first)
          ? ToolResult.unknown(e.reason())
          : ToolResult.notStarted(e.reason());
    }
  }

  /** Returns the client's request that is to be answered. */
  ClientRequest latestRequest() {
    return request;
  }

  /**
   * Gives the client the server's answer, or says why there is none. Returns whether it arrived.
   *
   * @param reply answers the client's first request in the gateway's own name
   */
  boolean deliver(Outcome outcome, Predicate<Message> reply) {
    if (task != null) {
      try {
        return task.deliver(answer != null);
      } finally {
        session.tasks.finished(task);
      }
    } else if (answer != null) {
      return request.deliver(answer);
    }
    Message notice = ToolAnswers.of(outcome, call);
    return request.equals(first) ? reply.test(notice) : request.deliver(notice);
  }

  /**
   * Hands on an answer that comes after the call was reported as unknown, on a thread of its own.
   */
  void onLateAnswer(Consumer<ToolResult> resolve) {
    if (exchange == null) {
      return;
    }
    session.server.keepListening(exchange);
    var unused =
        exchange
            .answer()
            .thenAccept(
                late -> {
                  if (ToolAnswers.isFinal(late)) {
                    DaemonThreads.start(
                        "mcp-late", () -> resolve.accept(ToolAnswers.toResult(late)));
                  }
                });
  }

  /**
   * Only a read is ever told to stop. A server that is told so drops its answer even if the tool
   * goes on, and only that answer can end the doubt.
   */
  private Message send(@Nullable Object state) throws NoAnswerException {
    Exchange sent = session.server.send(call.toServer(state), headers, request::relay);
    exchange = sent;
    try {
      Message answered = sent.await(timeout, request.cancelled);
      exchange = null;
      return answered;
    } catch (NoAnswerException e) {
      if (isReadOnly) {
        session.server.cancel(sent);
        session.server.forget(sent);
      }
      throw e;
    }
  }

  private void awaitInput(Message question) throws NoAnswerException {
    try (Continuations.Expected expected = session.continuations.expect(call)) {
      boolean wasAsked =
          request.deliver(
              question.withResult(Json.with(question.result(), ToolRequest.STATE, expected.state)));
      Continuations.Next next =
          expected
              .await(wasAsked ? timeout : Duration.ZERO)
              .orElseThrow(
                  () ->
                      NoAnswerException.inDoubt(
                          "the server asked for input, and the client gave none"));
      request = next.request();
      call = next.call();
    }
  }
}
