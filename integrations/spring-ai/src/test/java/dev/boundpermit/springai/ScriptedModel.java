package dev.boundpermit.springai;

import java.util.List;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.model.tool.ToolExecutionResult;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** Takes the user's message for a tool's name and arguments, calls it, and says what it read. */
final class ScriptedModel implements ChatModel {
  /** In Spring AI 1 each model runs its tools, and in 2 the client does. */
  private static final boolean RUNS_TOOLS =
      !ClassUtils.isPresent("org.springframework.ai.chat.client.advisor.ToolCallingAdvisor", null);

  private final ToolCallingManager manager = ToolCallingManager.builder().build();

  volatile List<String> offered = List.of();

  /** Spring AI 2 calls this. */
  public ChatOptions getOptions() {
    return ToolCallingChatOptions.builder().build();
  }

  @Override
  public ChatResponse call(Prompt prompt) {
    offered =
        manager.resolveToolDefinitions((ToolCallingChatOptions) prompt.getOptions()).stream()
            .map(tool -> tool.name())
            .toList();
    if (prompt.getInstructions().get(prompt.getInstructions().size() - 1)
        instanceof ToolResponseMessage tools) {
      return response(new AssistantMessage("read: " + tools.getResponses().get(0).responseData()));
    }
    String[] words = (prompt.getUserMessage().getText() + ' ').split(" ", 2);
    ChatResponse asking =
        response(
            AssistantMessage.builder()
                .content("")
                .toolCalls(
                    List.of(new AssistantMessage.ToolCall("1", "function", words[0], words[1])))
                .build());
    if (!RUNS_TOOLS) {
      return asking;
    }
    ToolExecutionResult result = manager.executeToolCalls(prompt, asking);
    return result.returnDirect()
        ? new ChatResponse(ToolExecutionResult.buildGenerations(result))
        : call(new Prompt(result.conversationHistory(), prompt.getOptions()));
  }

  @Override
  public Flux<ChatResponse> stream(Prompt prompt) {
    return Flux.defer(() -> Flux.just(call(prompt))).subscribeOn(Schedulers.boundedElastic());
  }

  private static ChatResponse response(AssistantMessage message) {
    return new ChatResponse(List.of(new Generation(message)));
  }
}
