package dev.boundpermit.cli;

import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.log.ServerLogs;
import dev.boundpermit.server.management.ManagementServer;
import dev.boundpermit.server.management.Monitoring;
import dev.boundpermit.server.tls.TlsFiles;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What surrounds each of the servers for as long as its command runs: its certificate, its logs,
 * its management port, and the order in which they stop. Open it first, so that it closes last.
 */
final class ServerProcess implements AutoCloseable {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

  private final Subcommand command;
  private final Duration shutdownDelay;
  private final @Nullable TlsFiles tls;
  private final ServerLogs logs;
  private final Monitoring monitoring;
  private final PrintStream standardError = System.err;
  private final CountDownLatch closed = new CountDownLatch(1);
  private @Nullable ManagementServer management;
  private @Nullable String managementUrl;
  private volatile boolean signalled;

  private ServerProcess(Subcommand command, ListenOptions options, boolean auditIsOnStdout)
      throws Exception {
    this.command = command;
    shutdownDelay = options.shutdownDelay();
    ListenAddress address = options.address();
    OutputStream requestLog = options.requestLog(auditIsOnStdout);
    tls = options.openTls();
    logs = new ServerLogs(requestLog, new FileOutputStream(FileDescriptor.err));
    monitoring = new Monitoring(address, tls, logs);
  }

  /** The management port opens at once, so that a slow start is not taken for a dead process. */
  static ServerProcess open(Subcommand command, ListenOptions options, boolean auditIsOnStdout)
      throws Exception {
    Optional<ListenAddress> managementAddress = options.managementAddress();
    ServerProcess process = new ServerProcess(command, options, auditIsOnStdout);
    try {
      if (managementAddress.isPresent()) {
        process.management = new ManagementServer(managementAddress.get(), process.monitoring);
        process.managementUrl = process.management.start();
      }
      return process;
    } catch (Exception e) {
      process.close();
      throw e;
    }
  }

  ServerSettings settings() {
    return monitoring.settings();
  }

  Monitoring monitoring() {
    return monitoring;
  }

  /** Gives a warning without waiting for standard error. */
  void warn(String text) {
    Terminal terminal = command.terminal;
    new Terminal(terminal.in(), terminal.out(), logs.messages(), terminal.watched()).warn(text);
  }

  /**
   * Says that the server is listening.
   *
   * @param stop stops the server when the process is told to end, and waits for its requests
   */
  void serving(String url, Runnable stop) {
    // The libraries log to standard error on a request's thread.
    System.setErr(logs.messages());
    Runtime.getRuntime().addShutdownHook(new Thread(() -> shutDown(stop)));
    if (tls != null) {
      tls.invalidity().ifPresent(cause -> warn(cause + ", so clients will refuse it"));
    }
    monitoring.readiness().serving();
    Map<String, @Nullable Object> addresses = Subcommand.members("listening", url);
    String line = "listening on " + url;
    if (managementUrl != null) {
      addresses.put("management", managementUrl);
      line += " with management on " + managementUrl;
    }
    var unused = command.say(addresses, line);
  }

  @Override
  public void close() {
    try (tls) {
      if (management != null) {
        management.close();
      }
    } finally {
      // After a signal there may be more to say, so the shutdown closes the logs.
      if (!signalled) {
        System.setErr(standardError);
        logs.close();
      }
      closed.countDown();
    }
  }

  private void shutDown(Runnable stop) {
    if (closed.getCount() == 0) {
      return;
    }
    signalled = true;
    monitoring.readiness().stopping();
    try (logs) {
      Thread.sleep(shutdownDelay.toMillis());
      try {
        stop.run();
      } catch (RuntimeException e) {
        warn("requests were cut off: " + e);
      }
      if (!closed.await(CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
        warn("the database or the audit log did not close");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
