package dev.boundpermit.cli;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.DeciderClient;
import dev.boundpermit.agent.internal.decider.HttpClients;
import dev.boundpermit.core.internal.text.FormatException;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/** The options of the commands that ask a decider on an agent's behalf. */
final class AgentOptions {
  static final String KEY_VARIABLE = "PERMIT_DECIDE_KEY";
  private static final int LONGEST_WAIT_SECONDS = 86_400;

  @Option(
      names = "--decider",
      required = true,
      paramLabel = "URL",
      description =
          "The decider's address. The agent's bearer key for it is in " + KEY_VARIABLE + '.')
  private URI decider;

  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      description =
          "How long a call waits for a person before it is told to try again. Default: 50.")
  private int wait = 50;

  static DeciderClient client(URI decider) {
    String key = System.getenv().getOrDefault(KEY_VARIABLE, "").strip();
    if (key.isEmpty()) {
      throw new FormatException(
          "set "
              + KEY_VARIABLE
              + " to the agent's bearer key, which permit decider principal add prints");
    }
    HttpClient.Builder http = HttpClients.builder();
    if ("http".equals(decider.getScheme())) {
      // On loopback and without TLS nothing blocks, so no step needs a thread of its own.
      http.executor(Runnable::run);
    }
    return DeciderClient.http(decider, key, http.build());
  }

  DeciderClient client() {
    return client(decider);
  }

  Duration approvalWait() {
    if (wait < 0 || wait > LONGEST_WAIT_SECONDS) {
      throw new FormatException("--wait is from 0 to " + LONGEST_WAIT_SECONDS);
    }
    return Duration.ofSeconds(wait);
  }

  /** A journal that is new by mistake knows nothing of the calls that are in doubt. */
  static void warnIfNew(Path journal, Consumer<String> warnings) {
    if (Files.notExists(journal)) {
      warnings.accept(
          "starting a new journal at "
              + journal.toAbsolutePath()
              + "; if this agent has run before, name its journal with --state");
    }
  }

  Agent.Builder builder() {
    return Agent.builder().approvalWait(approvalWait()).decider(client());
  }
}
