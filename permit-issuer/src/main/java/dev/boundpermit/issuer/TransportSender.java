package dev.boundpermit.issuer;

import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Sends through a client that the user brought, of which only the result can be seen. */
record TransportSender(Transport transport, String method) implements Sender {
  private static final int MOST_CAUSES = 16;

  @Override
  public Result send(Map<String, String> fields) throws InterruptedException {
    // Clients resend these by themselves, and the JDK's cannot be told not to.
    boolean mayResend = method.equals("GET") || method.equals("HEAD");
    try {
      return new Answered(transport.send(fields), mayResend);
    } catch (IOException e) {
      return new Failed(e, mayResend || !failedToConnect(e));
    }
  }

  private static boolean failedToConnect(IOException failure) {
    return Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MOST_CAUSES)
        .anyMatch(
            cause ->
                cause instanceof ConnectException
                    || cause instanceof UnknownHostException
                    || cause instanceof HttpConnectTimeoutException);
  }
}
