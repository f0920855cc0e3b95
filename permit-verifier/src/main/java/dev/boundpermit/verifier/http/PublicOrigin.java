package dev.boundpermit.verifier.http;

import dev.boundpermit.core.Request;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a request as its caller addressed it.
 *
 * @param url the configured public origin, if there is one
 * @param prefix the path that a proxy strips
 */
record PublicOrigin(@Nullable URI url, String prefix) {
  static final PublicOrigin AS_RECEIVED = new PublicOrigin(null, "");

  static PublicOrigin of(URI url) {
    if (!url.toString().matches("https?://[!-~&&[^/?#@]]+(/[!-~&&[^/?#;]]+)*/?")) {
      throw new IllegalArgumentException(
          "the public origin is a scheme, a host and perhaps a path, such as https://api.example/pay");
    }
    return new PublicOrigin(url, url.getRawPath().replaceFirst("/$", ""));
  }

  /** Returns the request that the caller signed, given the head that this server received. */
  Request request(Request head, byte[] body) {
    if (url == null) {
      return head.withBody(body);
    }
    Request.Builder request =
        Request.builder(head.method(), url.getRawAuthority(), prefix + head.target())
            .scheme(url.getScheme())
            .body(body);
    for (String name : head.headerNames()) {
      head.headers(name).forEach(line -> request.header(name, line));
    }
    return request.build();
  }
}
