package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that works on a store. */
final class StoreOptions {
  @Option(
      names = "--store",
      paramLabel = "URL",
      description =
          OpenStore.KINDS
              + ". Default: the variable PERMIT_STORE, which keeps a password off the command line.")
  private @Nullable String url;

  @Option(
      names = "--assume-durable",
      description = "Take your word for the settings of a Redis server that will not show them.")
  private boolean assumeDurable;

  boolean isGiven() {
    return !url().isEmpty();
  }

  OpenStore open(boolean create) throws IOException {
    return open(create, OpenStore.USUAL_RETENTION);
  }

  OpenStore open(boolean create, Duration retention) throws IOException {
    if (!isGiven()) {
      throw new FormatException("give --store, or set PERMIT_STORE");
    }
    return OpenStore.open(url(), create, assumeDurable, retention);
  }

  private String url() {
    return Objects.toString(url, Objects.toString(System.getenv("PERMIT_STORE"), ""));
  }
}
