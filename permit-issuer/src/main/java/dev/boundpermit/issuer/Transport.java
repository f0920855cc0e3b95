package dev.boundpermit.issuer;

import dev.boundpermit.core.Response;
import java.io.IOException;
import java.util.Map;

/** Sends one request through an HTTP client of your choice. */
@FunctionalInterface
public interface Transport {
  /**
   * Sends the request once, with these fields set, and returns the response whatever its status.
   *
   * <p>The client must have a timeout, and must <b>neither retry nor follow redirects</b>: an
   * attempt that it hid could turn an unknown outcome into a refusal.
   *
   * @throws IOException if no whole response came
   */
  Response send(Map<String, String> fields) throws IOException, InterruptedException;
}
