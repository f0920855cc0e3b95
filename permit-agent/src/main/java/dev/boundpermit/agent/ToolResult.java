package dev.boundpermit.agent;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.internal.journal.Ending;

/** What a {@link Tool} says of its action. Immutable. */
public final class ToolResult {
  final Ending ending;

  private ToolResult(Ending ending) {
    this.ending = ending;
  }

  /** The action was carried out. The text is the tool's answer, which a retry gets too. */
  public static ToolResult success(String text) {
    return new ToolResult(
        Ending.of(Outcome.Kind.DONE, "done", "the tool has answered")
            .withResult(requireNonNull(text, "text")));
  }

  /** The tool answered with an error, perhaps after it had an effect. The text is that answer. */
  public static ToolResult failure(String text) {
    return new ToolResult(
        Ending.of(Outcome.Kind.FAILED, "tool_error", "the tool answered with an error")
            .withResult(requireNonNull(text, "text")));
  }

  /** It is certain that the action was never started, so its cost is given back to the budgets. */
  public static ToolResult notStarted(String why) {
    return new ToolResult(Ending.of(Outcome.Kind.NOT_DONE, "not_started", why));
  }

  /** The action may or may not have happened, as after a timeout. */
  public static ToolResult unknown(String why) {
    return new ToolResult(Ending.of(Outcome.Kind.UNKNOWN, "no_answer", why));
  }
}
