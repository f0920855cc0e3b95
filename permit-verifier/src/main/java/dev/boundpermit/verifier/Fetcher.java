package dev.boundpermit.verifier;

import dev.boundpermit.verifier.internal.fetch.HttpFetch;
import java.io.IOException;
import java.net.http.HttpClient;

/**
 * Downloads key sets and status lists. It is given only URLs that the trust allows. The verifier
 * calls it on its own threads, and never for the same URL twice at once.
 */
@FunctionalInterface
public interface Fetcher {
  /**
   * Sends a GET, and returns the body if the status is 200. It must follow no redirect, and must
   * stop reading past {@link Fetch#maxBytes}. The verifier interrupts a call soon after 3 s.
   */
  byte[] fetch(Fetch fetch) throws IOException, InterruptedException;

  /**
   * Returns a fetcher with a limit of 3 s that uses your client, as for a private certificate
   * authority or a proxy.
   *
   * @throws IllegalArgumentException if the client follows redirects
   */
  static Fetcher over(HttpClient client) {
    if (client.followRedirects() != HttpClient.Redirect.NEVER) {
      throw new IllegalArgumentException("the client must not follow redirects");
    }
    return fetch -> HttpFetch.get(client, fetch.url(), fetch.maxBytes());
  }
}
