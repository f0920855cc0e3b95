package dev.boundpermit.springai;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.internal.tools.ToolGate;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;

/**
 * Wraps tools, so that each call is decided, waits for a person if it must, runs at most once, and
 * is reported. Immutable.
 *
 * <pre>{@code
 * ChatClient.builder(model).defaultToolCallbacks(PermitTools.of(agent).wrap(new Refunds()))
 * }</pre>
 */
public final class PermitTools {
  private final ToolGate gate;
  private final @Nullable Function<ToolContext, String> person;

  private PermitTools(ToolGate gate, @Nullable Function<ToolContext, String> person) {
    this.gate = gate;
    this.person = person;
  }

  /** Starts with the agent that asks the decider. A tool's action type is {@code tool.NAME}. */
  public static PermitTools of(Agent agent) {
    return new PermitTools(new ToolGate(agent), null);
  }

  /** Returns a copy in which a tool's action type is this prefix, followed by the tool's name. */
  public PermitTools withPrefix(String prefix) {
    return new PermitTools(gate.withPrefix(prefix), person);
  }

  /**
   * Returns a copy that adds the parameter {@code on_behalf_of} to each action. Use it if a tool
   * acts for a person whom its arguments do not name. Without it, equal calls for two people are
   * one action, and share one approval.
   *
   * @param person names the person, on the thread of the call. If it gives null, nothing runs.
   */
  public PermitTools onBehalfOf(Function<ToolContext, String> person) {
    return new PermitTools(gate, requireNonNull(person, "person"));
  }

  /**
   * Returns a provider of those of these tools that have a policy. It reads the policies and the
   * given providers anew each time that it is asked.
   *
   * @param tools callbacks, providers, objects with {@code @Tool} methods, and collections and
   *     arrays of those
   */
  public ToolCallbackProvider wrap(Object... tools) {
    List<ToolCallbackProvider> providers = providers(tools).toList();
    return () ->
        gate.offered(
                callbacks(providers)
                    .map(tool -> new PermitToolCallback(gate, person, tool))
                    .toList(),
                PermitToolCallback::description)
            .toArray(ToolCallback[]::new);
  }

  /**
   * Returns a policy file that pins each of these tools, and has a person approve every call. It
   * takes what {@link #wrap} takes, and does not ask the decider.
   */
  public String draftPolicies(Object... tools) {
    return gate.draft(
        callbacks(providers(tools).toList())
            .map(tool -> new PermitToolCallback(gate, person, tool).description())
            .toList(),
        person != null);
  }

  private static Stream<ToolCallbackProvider> providers(Object tools) {
    if (tools instanceof ToolCallbackProvider provider) {
      return Stream.of(provider);
    } else if (tools instanceof ToolCallback callback) {
      return Stream.of(ToolCallbackProvider.from(callback));
    } else if (tools instanceof Object[] several) {
      return Stream.of(several).flatMap(PermitTools::providers);
    } else if (tools instanceof Collection<?> several) {
      return several.stream().flatMap(PermitTools::providers);
    }
    return Stream.of(ToolCallbackProvider.from(ToolCallbacks.from(tools)));
  }

  private static Stream<ToolCallback> callbacks(List<ToolCallbackProvider> providers) {
    return providers.stream().flatMap(provider -> Stream.of(provider.getToolCallbacks()));
  }
}
