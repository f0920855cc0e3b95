package dev.boundpermit.verifier;

import java.net.URI;

/** One download that a {@link Fetcher} is asked to make. */
public final class Fetch {
  private final URI url;
  private final int maxBytes;

  Fetch(URI url, int maxBytes) {
    this.url = url;
    this.maxBytes = maxBytes;
  }

  /** Returns a URL that the trust allows. */
  public URI url() {
    return url;
  }

  /** Returns the most that may be read. */
  public int maxBytes() {
    return maxBytes;
  }
}
