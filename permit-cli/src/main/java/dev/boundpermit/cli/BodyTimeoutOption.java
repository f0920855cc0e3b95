package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The option that the proxy and the decider's service share. */
final class BodyTimeoutOption {
  @Option(
      names = "--body-timeout",
      paramLabel = "SECONDS",
      description = "How long a request's body may take to arrive. Default: 10.")
  private int seconds = 10;

  Duration value() {
    if (seconds < 1 || seconds > 3600) {
      throw new FormatException("--body-timeout must be from 1 to 3600 seconds");
    }
    return Duration.ofSeconds(seconds);
  }
}
