package dev.boundpermit.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.ToolResult;
import dev.boundpermit.agent.internal.tools.ToolDescription;
import dev.boundpermit.agent.internal.tools.ToolGate;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.exception.AsyncNotSupportedException;
import dev.langchain4j.exception.ToolArgumentsException;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.service.tool.DefaultToolExecutor;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One wrapped tool. It runs on the caller's thread, so that the tool keeps that thread's context.
 */
record PermitToolExecutor(
    ToolGate gate,
    @Nullable Function<InvocationContext, String> person,
    ToolDescription description,
    ToolExecutor tool)
    implements ToolExecutor {
  /** LangChain4j's MCP client answers a timeout with this text, as if the tool had succeeded. */
  private static final TextContent MCP_TIMEOUT =
      TextContent.from("There was a timeout executing the tool");

  private interface Action {
    ToolExecutionResult apply(ToolExecutionRequest decided) throws InterruptedException;
  }

  /** What the tool itself answered or threw, if it ran. */
  private static final class Answer {
    @Nullable ToolExecutionResult result;
    @Nullable RuntimeException thrown;
  }

  @Override
  public String execute(ToolExecutionRequest request, @Nullable Object memoryId) {
    return executeWithContext(request, InvocationContext.builder().chatMemoryId(memoryId).build())
        .resultText();
  }

  @Override
  public ToolExecutionResult executeWithContext(
      ToolExecutionRequest request, InvocationContext context) {
    return run(request, context, decided -> tool.executeWithContext(decided, context));
  }

  /** LangChain4j calls this on its executor for tools, where a tool's method may block too. */
  @Override
  public CompletableFuture<ToolExecutionResult> executeAsync(
      ToolExecutionRequest request, InvocationContext context) {
    try {
      return CompletableFuture.completedFuture(
          run(request, context, decided -> await(tool.executeAsync(decided, context))));
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private static ToolExecutionResult await(CompletableFuture<ToolExecutionResult> future)
      throws InterruptedException {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException own
          ? own
          : new CompletionException(e.getCause());
    }
  }

  private ToolExecutionResult run(
      ToolExecutionRequest request, InvocationContext context, Action action) {
    String name =
        person == null ? null : requireNonNull(person.apply(context), "onBehalfOf named nobody");
    ToolGate.Call call;
    try {
      call = gate.prepare(description, request.arguments(), name);
    } catch (IllegalArgumentException e) {
      return ToolExecutionResult.builder().isError(true).resultText(e.getMessage()).build();
    }
    ToolExecutionRequest decided =
        request.toBuilder().name(description.name()).arguments(call.arguments()).build();
    Answer answer = new Answer();
    Outcome outcome = gate.run(call, () -> attempt(action, decided, answer));
    if (!ToolGate.gotNoAnswer(outcome)) {
      if (answer.result != null) {
        return answer.result;
      } else if (answer.thrown != null) {
        // The application's own handlers decide whether the model may read it.
        throw answer.thrown;
      }
    }
    return ToolExecutionResult.builder()
        .isError(outcome.kind() != Outcome.Kind.DONE)
        .result(outcome)
        .resultText(outcome.message())
        .build();
  }

  private ToolResult attempt(Action action, ToolExecutionRequest decided, Answer answer)
      throws InterruptedException {
    ToolExecutionResult result;
    try {
      result = action.apply(decided);
    } catch (RuntimeException e) {
      answer.thrown = e;
      if (isBeforeTheStart(e)) {
        return ToolResult.notStarted("LangChain4j could not call the tool");
      }
      throw e;
    }
    answer.result = result;
    // A method's text is made only when it is read, and the tool has acted even if that fails.
    if (!(tool instanceof DefaultToolExecutor) && result.resultContents().contains(MCP_TIMEOUT)) {
      return ToolResult.unknown("the MCP server did not answer in time");
    }
    return result.isError() ? ToolResult.failure("") : ToolResult.success("");
  }

  /** A method's executor wraps what the method throws. Any other could throw this after acting. */
  private boolean isBeforeTheStart(RuntimeException thrown) {
    return thrown instanceof AsyncNotSupportedException
        || (thrown instanceof ToolArgumentsException && tool instanceof DefaultToolExecutor);
  }
}
