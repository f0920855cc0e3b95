package dev.boundpermit.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.internal.tools.ToolDescription;
import dev.boundpermit.agent.internal.tools.ToolGate;
import dev.langchain4j.agent.tool.CompensateFor;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.internal.Utils;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.service.tool.ToolProviderRequest;
import dev.langchain4j.service.tool.ToolProviderResult;
import dev.langchain4j.service.tool.ToolService;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Wraps tools, so that each call is decided, waits for a person if it must, runs at most once, and
 * is reported. Immutable.
 *
 * <pre>{@code
 * AiServices.builder(Assistant.class).toolProvider(PermitTools.of(agent).wrap(new Refunds()))
 * }</pre>
 */
public final class PermitTools {
  private final ToolGate gate;
  private final @Nullable Function<InvocationContext, String> person;

  private PermitTools(ToolGate gate, @Nullable Function<InvocationContext, String> person) {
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
  public PermitTools onBehalfOf(Function<InvocationContext, String> person) {
    return new PermitTools(gate, requireNonNull(person, "person"));
  }

  /**
   * Returns a provider of those of these tools that have a policy. It reads the policies and the
   * given providers anew each time that it is asked, and is dynamic if one of them is.
   *
   * @param tools providers, {@code AiServiceTool}s, maps from specifications to executors, objects
   *     with {@code @Tool} methods, and collections of those
   * @throws IllegalArgumentException for an object with a {@code @CompensateFor} method
   */
  public ToolProvider wrap(Object... tools) {
    List<ToolProvider> providers = providers(Arrays.asList(tools)).toList();
    return new ToolProvider() {
      @Override
      public ToolProviderResult provideTools(ToolProviderRequest request) {
        return new ToolProviderResult(
            gate.offered(provided(providers, request), PermitTools::describe).stream()
                .map(PermitTools.this::wrapped)
                .toList());
      }

      @Override
      public boolean isDynamic() {
        return providers.stream().anyMatch(ToolProvider::isDynamic);
      }
    };
  }

  /**
   * Returns a policy file that pins each of these tools, and has a person approve every call. It
   * takes what {@link #wrap} takes, and does not ask the decider. A provider is asked once, with
   * the message "draft".
   */
  public String draftPolicies(Object... tools) {
    ToolProviderRequest request = new ToolProviderRequest("draft", UserMessage.from("draft"));
    return gate.draft(
        provided(providers(Arrays.asList(tools)).toList(), request).stream()
            .map(PermitTools::describe)
            .toList(),
        person != null);
  }

  private AiServiceTool wrapped(AiServiceTool tool) {
    if (tool.toolExecutor() instanceof PermitToolExecutor) {
      throw new IllegalArgumentException("the tool " + tool.name() + " is wrapped already");
    }
    return tool.toBuilder()
        .toolExecutor(new PermitToolExecutor(gate, person, describe(tool), tool.toolExecutor()))
        .build();
  }

  /** The metadata is for the application, and may hold objects that are not JSON. */
  private static ToolDescription describe(AiServiceTool tool) {
    return ToolDescription.ofFunction(
        tool.name(), tool.toolSpecification().toBuilder().metadata(Map.of()).build().toJson());
  }

  private static List<AiServiceTool> provided(
      List<ToolProvider> providers, ToolProviderRequest request) {
    return providers.stream()
        .flatMap(provider -> Stream.ofNullable(provider.provideTools(request)))
        .flatMap(result -> result.aiServiceTools().stream())
        .toList();
  }

  private static Stream<ToolProvider> providers(Object tools) {
    if (tools instanceof ToolProvider provider) {
      return Stream.of(provider);
    } else if (tools instanceof Collection<?> several) {
      return several.stream().flatMap(PermitTools::providers);
    }
    ToolProviderResult.Builder fixed = ToolProviderResult.builder();
    if (tools instanceof AiServiceTool tool) {
      fixed.add(tool);
    } else if (tools instanceof Map<?, ?> executors) {
      executors.forEach(
          (tool, executor) -> fixed.add((ToolSpecification) tool, (ToolExecutor) executor));
    } else {
      fixed.addAll(ToolService.findTools(tools));
      refuseCompensation(tools.getClass());
    }
    ToolProviderResult result = fixed.build();
    return Stream.of(request -> result);
  }

  /** LangChain4j compensates for no provider's tool, so the rollback would silently be lost. */
  private static void refuseCompensation(Class<?> type) {
    for (Method method : Utils.allConcreteMethods(type)) {
      if (Utils.getAnnotatedMethod(method, CompensateFor.class).isPresent()) {
        throw new IllegalArgumentException(
            type.getName()
                + '.'
                + method.getName()
                + " has @CompensateFor, which LangChain4j would never call for a wrapped tool; make it a @Tool with a policy of its own");
      }
    }
  }
}
