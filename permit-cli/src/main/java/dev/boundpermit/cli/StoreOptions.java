package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import java.io.IOException;
import java.time.Clock;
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
          StoreConnection.KINDS
              + ". Default: the variable PERMIT_STORE, which keeps a password off the command line.")
  private @Nullable String url;

  @Option(
      names = "--assume-durable",
      description = "Take your word for the settings of a Redis server that will not show them.")
  private boolean assumeDurable;

  void require() {
    if (url().isEmpty()) {
      throw new FormatException(
          "give --store, or set PERMIT_STORE: "
              + StoreConnection.KINDS
              + ". Every node must use the same store");
    }
  }

  StoreConnection openForOperator() throws IOException {
    return open(StoreConnection.Use.OPERATOR, StoreConnection.USUAL_RETENTION);
  }

  /** The first opening fails if there is no store, and the second migrates an old one. */
  StoreConnection openToMark() throws IOException {
    openForOperator().close();
    return openToServe(StoreConnection.USUAL_RETENTION);
  }

  StoreConnection openToServe(Duration retention) throws IOException {
    return open(StoreConnection.Use.SERVER, retention);
  }

  private StoreConnection open(StoreConnection.Use use, Duration retention) throws IOException {
    require();
    return StoreConnection.open(url(), use, assumeDurable, retention, Clock.systemUTC());
  }

  private String url() {
    return Objects.toString(url, Objects.toString(System.getenv("PERMIT_STORE"), ""));
  }
}
