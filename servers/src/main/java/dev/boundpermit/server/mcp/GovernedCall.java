package dev.boundpermit.server.mcp;

import static dev.boundpermit.core.internal.text.Text.quote;
import static dev.boundpermit.server.mcp.wire.RpcException.INTERNAL_ERROR;
import static dev.boundpermit.server.mcp.wire.RpcException.INVALID_PARAMS;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.AgentException;
import dev.boundpermit.agent.AgentPolicies;
import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.Requester;
import dev.boundpermit.agent.Tool;
import dev.boundpermit.agent.ToolCall;
import dev.boundpermit.agent.ToolResult;
import dev.boundpermit.agent.internal.tools.ArgumentCheck;
import dev.boundpermit.server.mcp.upstream.ToolList;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.McpHeaders;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes one {@code tools/call} through the agent's routine, on one thread. This is the only code
 * that creates a {@link ServerCall}, and so the only way for a call to reach the server.
 */
final class GovernedCall implements Runnable, Tool, Requester {
  /** A pin that was checked longer ago than this is checked again, as after a wait for a person. */
  private static final Duration PIN_CHECK_LASTS = Duration.ofSeconds(1);

  private static final String TOOL_CHANGED = "tool_changed";

  private final Session session;
  private final Gateway gateway;
  private final ClientRequest request;
  private final ToolRequest call;

  private @Nullable ToolList listed;
  private long listedAt;
  private long changesWhenListed;
  private Optional<String> pin = Optional.empty();
  private Optional<String> difference = Optional.empty();
  private boolean isReadOnly;
  private @Nullable Agent agent;
  private @Nullable ServerCall running;

  /** Is set once, if the decider has a pin that the gateway's list of policies did not have yet. */
  private boolean mustAskAgain;

  GovernedCall(Session session, ClientRequest request, ToolRequest call) {
    this.session = session;
    this.gateway = session.gateway;
    this.request = request;
    this.call = call;
  }

  @Override
  public void run() {
    attempt();
    if (mustAskAgain) {
      attempt();
    }
  }

  private void attempt() {
    Policies.Known policies;
    try {
      policies = readPolicies();
    } catch (RpcException e) {
      // It must not say that nothing was done, since this may repeat a call that is in doubt.
      String text =
          "The call cannot go on now: " + e.reason() + ". Send exactly the same call again later.";
      var unused = reply(ToolAnswers.notice(call, Outcome.Kind.UNAVAILABLE, "unavailable", text));
      return;
    }
    if (call.message().isStateless() && listed != null) {
      request
          .stream
          .headers()
          .ifPresent(sent -> McpHeaders.checkArguments(schema(), call.arguments(), sent));
    }
    if (policies.of(call.name()).isPresent() && difference.isEmpty() && refusesArguments()) {
      return;
    }
    agent = policies.agent();
    isReadOnly = policies.of(call.name()).filter(AgentPolicies.Policy::isReadOnly).isPresent();
    Outcome outcome = policies.agent().run(toolCall(), this, this);
    if (outcome.kind() == Outcome.Kind.UNKNOWN) {
      gateway.warn(
          "it is not known whether the call %s of %s had an effect: %s; see permit calls list --state %s"
              .formatted(
                  outcome.callId(),
                  quote(call.name()),
                  outcome.detail(),
                  gateway.settings.journal()));
      if (running != null) {
        running.onLateAnswer(late -> resolve(outcome.callId(), late));
      }
    }
  }

  @Override
  public boolean isWaiting() {
    return request.isWaiting() && !session.ended.isDone();
  }

  @Override
  public ToolResult call() {
    boolean isStale =
        System.nanoTime() - listedAt > PIN_CHECK_LASTS.toNanos()
            || changesWhenListed != session.tools.changes();
    if (pin.isPresent() && isStale) {
      try {
        difference = session.tools.difference(gateway.policies.latest(), list(), call.name());
      } catch (RpcException e) {
        return ToolResult.notStarted(e.reason());
      }
    }
    if (difference.isPresent()) {
      return ToolResult.notStarted("the tool differs from its pin");
    } else if (!isWaiting()) {
      return ToolResult.notStarted("it was cancelled before it started");
    }
    running =
        new ServerCall(
            session, request, call, McpHeaders.ofArguments(schema(), call.arguments()), isReadOnly);
    return running.run();
  }

  @Override
  public boolean deliver(Outcome outcome) {
    Object id = (running == null ? request : running.latestRequest()).id();
    if (!isReadOnly && outcome.result().isPresent()) {
      String callId = outcome.callId();
      session.crossed.sending(id, () -> keepForRepeat(callId));
    }
    boolean isDelivered = answer(outcome);
    if (!isDelivered) {
      session.crossed.forget(id);
    }
    return isDelivered;
  }

  private void keepForRepeat(String callId) {
    try {
      requireNonNull(agent).notDelivered(callId);
    } catch (AgentException e) {
      gateway.warn(
          "the client ignored the answer to the call "
              + callId
              + ", and that was not recorded: "
              + e.getMessage());
    }
  }

  /**
   * Answers a call that the server would reject, before it costs budget or a person's time. It is
   * refused only by a schema that the server gave for this very call.
   */
  private boolean refusesArguments() {
    Optional<String> fault = argumentFault(listed == null ? session.tools.lastListed() : listed);
    if (fault.isPresent() && listed == null) {
      try {
        fault = argumentFault(list());
      } catch (RpcException cannotTell) {
        return false;
      }
    }
    if (fault.isEmpty()) {
      return false;
    }
    String text =
        "The arguments are not valid: "
            + fault.get()
            + ". This call was not sent to the tool. Correct them, and call the tool again.";
    var unused = reply(ToolAnswers.notice(call, Outcome.Kind.DENIED, "invalid_arguments", text));
    return true;
  }

  private Optional<String> argumentFault(@Nullable ToolList list) {
    return list == null || list.named(call.name()).size() != 1
        ? Optional.empty()
        : ArgumentCheck.breach(
            call.arguments(), Json.object(list.named(call.name()).get(0), "inputSchema"));
  }

  private boolean answer(Outcome outcome) {
    if (running != null) {
      return running.deliver(outcome, this::reply);
    }
    boolean wasRefused =
        outcome.kind() == Outcome.Kind.DENIED || outcome.kind() == Outcome.Kind.NOT_DONE;
    if (wasRefused && outcome.reason().equals("default_deny")) {
      String fault =
          "Unknown tool: %s. It was not run, because there is no policy for %s (default_deny)."
              .formatted(quote(call.name()), quote(Policies.actionType(call.name())));
      return request.deliver(Message.error(null, INVALID_PARAMS, fault));
    } else if (wasRefused && difference.isPresent()) {
      String text =
          "The call was blocked (tool_changed), and nothing was done. The tool's definition differs from the one that its policy pins: "
              + difference.get()
              + ". A person must review the change first. Do not try to get around this.";
      return reply(ToolAnswers.notice(call, Outcome.Kind.DENIED, TOOL_CHANGED, text));
    } else if (wasRefused && outcome.reason().equals(TOOL_CHANGED) && !mustAskAgain) {
      mustAskAgain = true;
      return true;
    }
    return reply(ToolAnswers.of(outcome, call));
  }

  /** Finds the tool's policy, and what the server now says of the tool if that is needed. */
  private Policies.Known readPolicies() {
    Policies.Known policies = gateway.policies.recent();
    if (mustAskAgain || policies.of(call.name()).isEmpty()) {
      policies = gateway.policies.current();
    }
    // The headers of a stateless call depend on the tool's schema.
    boolean needsHeaders = call.message().isStateless() && policies.of(call.name()).isPresent();
    if (policies.pin(call.name()).isPresent() || needsHeaders) {
      ToolList list = list();
      Optional<String> known = policies.pin(call.name());
      if (known.isPresent() && !known.equals(list.definition(call.name()))) {
        policies = gateway.policies.current();
      }
      pin = policies.pin(call.name());
      if (pin.isPresent() && list.lastPage().isError()) {
        throw new RpcException(
            INTERNAL_ERROR,
            "the server refused to list its tools, with the error " + list.lastPage().errorCode());
      }
      difference = session.tools.difference(policies, list, call.name());
    }
    return policies;
  }

  private ToolCall toolCall() {
    try {
      ToolCall.Builder action =
          ToolCall.builder(Policies.actionType(call.name()))
              .params(call.arguments())
              .readOnly(isReadOnly);
      if (listed != null) {
        listed.definition(call.name()).ifPresent(action::definition);
      }
      return action.build();
    } catch (IllegalArgumentException e) {
      throw new RpcException(INVALID_PARAMS, String.valueOf(e.getMessage()));
    }
  }

  private ToolList list() {
    changesWhenListed = session.tools.changes();
    listed = session.tools.current(call.message());
    listedAt = System.nanoTime();
    return listed;
  }

  private @Nullable Object schema() {
    return listed == null || listed.named(call.name()).isEmpty()
        ? null
        : listed.named(call.name()).get(0).get("inputSchema");
  }

  /** Sends an answer that did not come from the server just now. */
  private boolean reply(Message answer) {
    return request.deliver(call.wantsTask() ? session.tasks.asTask(answer) : answer);
  }

  private void resolve(String callId, ToolResult late) {
    try {
      if (requireNonNull(agent).resolve(callId, late)) {
        gateway.warn("the server has now answered the call " + callId);
      }
    } catch (AgentException | InterruptedException e) {
      gateway.warn(
          "the late answer to the call " + callId + " was not recorded: " + e.getMessage());
    }
  }
}
