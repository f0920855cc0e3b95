package dev.boundpermit.verifier;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;

/**
 * Gets key sets and status lists. It is given only URLs that the trust allows, on threads of the
 * verifier's own, and never one URL twice at once.
 */
@FunctionalInterface
public interface Fetcher {
  /**
   * Returns the body of a 200 answer to a GET. It must follow no redirect, stop reading past the
   * limit, and end within a few seconds.
   */
  byte[] fetch(URI url, int maxBytes) throws IOException, InterruptedException;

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
    return (url, maxBytes) -> HttpFetch.get(client, url, maxBytes);
  }
}
