package dev.boundpermit.springai;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.ToolResult;
import dev.boundpermit.agent.internal.tools.ToolDescription;
import dev.boundpermit.agent.internal.tools.ToolGate;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.execution.ToolExecutionException;
import org.springframework.ai.tool.metadata.ToolMetadata;

/**
 * One wrapped tool. It runs on the caller's thread, so that the tool keeps that thread's context.
 */
final class PermitToolCallback implements ToolCallback {
  private final ToolGate gate;
  private final @Nullable Function<ToolContext, String> person;
  private final ToolCallback tool;

  /** A copy, so that the model reads the definition that is compared with the pin. */
  private final ToolDefinition definition;

  PermitToolCallback(
      ToolGate gate, @Nullable Function<ToolContext, String> person, ToolCallback tool) {
    ToolDefinition own = tool.getToolDefinition();
    if (tool instanceof PermitToolCallback) {
      throw new IllegalArgumentException("the tool " + own.name() + " is wrapped already");
    }
    this.gate = gate;
    this.person = person;
    this.tool = tool;
    definition =
        ToolDefinition.builder()
            .name(own.name())
            .description(own.description())
            .inputSchema(own.inputSchema())
            .build();
  }

  ToolDescription description() {
    return ToolDescription.of(
        definition.name(), definition.description(), definition.inputSchema());
  }

  @Override
  public ToolDefinition getToolDefinition() {
    return definition;
  }

  @Override
  public ToolMetadata getToolMetadata() {
    return tool.getToolMetadata();
  }

  @Override
  public String call(String arguments) {
    return run(arguments, null, tool::call);
  }

  @Override
  public String call(String arguments, @Nullable ToolContext context) {
    return run(arguments, context, decided -> tool.call(decided, context));
  }

  private String run(String arguments, @Nullable ToolContext context, UnaryOperator<String> act) {
    ToolGate.Call call = prepare(arguments, context == null ? new ToolContext(Map.of()) : context);
    AtomicReference<String> answer = new AtomicReference<>();
    Outcome outcome =
        gate.run(
            call,
            () -> {
              answer.set(Objects.requireNonNullElse(act.apply(call.arguments()), ""));
              return ToolResult.success("");
            });
    if (answer.get() != null) {
      return answer.get();
    } else if (outcome.kind() == Outcome.Kind.DONE) {
      return outcome.message();
    } else if (outcome.kind() == Outcome.Kind.FAILED
        && !ToolGate.gotNoAnswer(outcome)
        && outcome.exception().orElse(null) instanceof RuntimeException own) {
      // The application's own handling decides whether the model may read it.
      throw own;
    }
    throw new ToolExecutionException(definition, new OutcomeException(outcome));
  }

  private ToolGate.Call prepare(String arguments, ToolContext context) {
    String name =
        person == null ? null : requireNonNull(person.apply(context), "onBehalfOf named nobody");
    try {
      return gate.prepare(description(), arguments, name);
    } catch (IllegalArgumentException e) {
      throw new ToolExecutionException(definition, e);
    }
  }
}
