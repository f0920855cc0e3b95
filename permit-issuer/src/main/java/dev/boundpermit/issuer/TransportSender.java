package dev.boundpermit.issuer;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/** Sends through a client that the user brought, of which only the result can be seen. */
record TransportSender(Transport transport, String method) implements Sender {
  @Override
  public Result send(Map<String, String> fields, Duration left) throws InterruptedException {
    // Clients resend these by themselves, and the JDK's cannot be told not to.
    boolean mayResend = method.equals("GET") || method.equals("HEAD");
    try {
      return new Answered(transport.send(fields), mayResend);
    } catch (IOException e) {
      // Even a failure to connect may be that of a resend, after the server acted and crashed.
      return new Failed(e.toString(), true);
    }
  }
}
