package dev.boundpermit.verifier;

import dev.boundpermit.verifier.internal.fetch.HttpFetch;
import java.io.IOException;
import java.net.http.HttpClient;

/**
 * Gets key sets and status lists. It is given only URLs that the trust allows, on threads of the
 * verifier's own, and never one URL twice at once.
 */
@FunctionalInterface
public interface Fetcher {
  /**
   * Returns the body of a 200 answer to a GET. It must follow no redirect, and stop reading past
   * the limit. Soon after 3 s it is interrupted and given up.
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
