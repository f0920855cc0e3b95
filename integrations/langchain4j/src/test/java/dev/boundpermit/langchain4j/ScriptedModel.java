package dev.boundpermit.langchain4j;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Takes the user's message for a tool's name and arguments, calls it, and says what it read. */
final class ScriptedModel implements ChatModel {
  volatile List<String> offered = List.of();

  @Override
  public ChatResponse doChat(ChatRequest request) {
    offered = request.toolSpecifications().stream().map(ToolSpecification::name).toList();
    ChatMessage last = request.messages().get(request.messages().size() - 1);
    if (last instanceof ToolExecutionResultMessage result) {
      return response(AiMessage.from((result.isError() ? "error: " : "read: ") + result.text()));
    }
    String[] words = (((UserMessage) last).singleText() + ' ').split(" ", 2);
    return response(
        AiMessage.from(
            ToolExecutionRequest.builder().id("1").name(words[0]).arguments(words[1]).build()));
  }

  @Override
  public CompletableFuture<ChatResponse> doChatAsync(ChatRequest request) {
    return CompletableFuture.completedFuture(doChat(request));
  }

  StreamingChatModel streaming() {
    return new StreamingChatModel() {
      @Override
      public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
        handler.onCompleteResponse(ScriptedModel.this.doChat(request));
      }
    };
  }

  private static ChatResponse response(AiMessage message) {
    return ChatResponse.builder().aiMessage(message).build();
  }
}
