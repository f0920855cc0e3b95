package dev.boundpermit.agent.internal.routine;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.internal.journal.Ending;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** Tells a tool's error from an exception that means only that no answer came. */
final class ToolFailures {
  private static final int MOST_CAUSES = 32;

  private static final List<Class<? extends Exception>> NO_ANSWER =
      List.of(
          TimeoutException.class,
          InterruptedException.class,
          CancellationException.class,
          SQLTimeoutException.class,
          SQLRecoverableException.class,
          SQLTransientConnectionException.class,
          SQLNonTransientConnectionException.class,
          InterruptedIOException.class,
          HttpTimeoutException.class,
          ClosedChannelException.class,
          EOFException.class,
          SocketException.class,
          SSLException.class);

  /** Channels, Netty, HTTP/2 clients and gRPC say only in the message that the answer was lost. */
  private static final Pattern NO_ANSWER_MESSAGE =
      Pattern.compile(
          "(?i)connection reset|broken pipe|stream was reset|RST_STREAM|^DEADLINE_EXCEEDED");

  private ToolFailures() {}

  static Ending ending(Exception thrown) {
    List<Throwable> causes =
        Stream.<Throwable>iterate(thrown, Objects::nonNull, Throwable::getCause)
            .limit(MOST_CAUSES)
            .toList();
    boolean neverConnected =
        causes.stream()
            .anyMatch(
                cause ->
                    cause instanceof ConnectException
                        || cause instanceof HttpConnectTimeoutException);
    return causes.stream()
        .filter(cause -> !neverConnected && meansNoAnswer(cause))
        .findFirst()
        .map(
            cause ->
                Ending.of(
                    Outcome.Kind.UNKNOWN,
                    "no_answer",
                    "the tool ended with " + cause.getClass().getSimpleName()))
        .orElseGet(
            () ->
                Ending.of(
                        Outcome.Kind.FAILED,
                        "tool_error",
                        "the tool threw " + thrown.getClass().getSimpleName())
                    .withResult(
                        Objects.requireNonNullElse(thrown.getMessage(), thrown.toString())));
  }

  /**
   * Other libraries have timeouts of their own, and the JDK's client throws a plain IOException.
   */
  private static boolean meansNoAnswer(Throwable cause) {
    String name = cause.getClass().getSimpleName();
    return NO_ANSWER.stream().anyMatch(type -> type.isInstance(cause))
        || name.contains("Timeout")
        || name.contains("PrematureClose")
        || name.contains("NoHttpResponse")
        || name.contains("ConnectionClosed")
        || NO_ANSWER_MESSAGE.matcher(String.valueOf(cause.getMessage())).find()
        // The SQL states of class 08 are those of a connection that failed.
        || (cause instanceof SQLException sql && String.valueOf(sql.getSQLState()).startsWith("08"))
        || (cause instanceof IOException
            && Stream.of(cause.getStackTrace())
                .anyMatch(frame -> frame.getClassName().startsWith("jdk.internal.net.http.")));
  }
}
