package dev.boundpermit.server.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A server's two logs, neither of which blocks: one of requests, and one of messages for people.
 */
public final class ServerLogs implements AutoCloseable {
  private final LogWriter messages;
  private final PrintStream messageStream;
  private final @Nullable LogWriter requests;

  /**
   * Starts both logs.
   *
   * @param requestOutput null to log no requests
   */
  public ServerLogs(@Nullable OutputStream requestOutput, OutputStream messageOutput) {
    LogWriter messages =
        LogWriter.to(messageOutput, lost -> "permit: " + lost + " lines were lost", cause -> {});
    this.messages = messages;
    messageStream = new PrintStream(new LineSplitter(messages::line), true, UTF_8);
    requests =
        requestOutput == null
            ? null
            : LogWriter.to(
                requestOutput,
                lost ->
                    JsonWriter.compact(
                        JsonValues.members(
                            "time", FinishedRequest.spell(Instant.now()), "lost_lines", lost)),
                cause -> messages.line("permit: " + requestLogFailure(cause)));
  }

  public void log(FinishedRequest request) {
    if (requests != null) {
      requests.line(request.toJson());
    }
  }

  /** Returns the stream to put in place of standard error. */
  public PrintStream messages() {
    return messageStream;
  }

  public long lostRequestLines() {
    return requests == null ? 0 : requests.lostLines();
  }

  public long lostMessageLines() {
    return messages.lostLines();
  }

  /** Returns why either log is losing lines now. */
  public Optional<String> failure() {
    return Optional.ofNullable(requests)
        .flatMap(LogWriter::failure)
        .map(ServerLogs::requestLogFailure)
        .or(() -> messages.failure().map(cause -> "standard error is losing lines: " + cause));
  }

  @Override
  public void close() {
    if (requests != null) {
      requests.close();
    }
    messages.close();
  }

  private static String requestLogFailure(String cause) {
    return "the request log is losing lines: " + cause;
  }
}
