package dev.boundpermit.spring.test;

import dev.boundpermit.core.Request;
import dev.boundpermit.issuer.RequestSigner;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Signs requests with one permit, which is minted for the first of them. */
final class TestSigning {
  private final RequestSigner signer;
  private final @Nullable URI publicOrigin;
  private final Function<Request, String> mint;
  private @Nullable String token;

  TestSigning(RequestSigner signer, @Nullable URI publicOrigin, Function<Request, String> mint) {
    this.signer = signer;
    this.publicOrigin = publicOrigin;
    this.mint = mint;
  }

  /**
   * Returns the fields to add.
   *
   * @param origin the scheme and host that the application sees
   * @param target the raw path and query that it sees
   */
  synchronized Map<String, String> fields(
      String method, String origin, String target, Map<String, List<String>> headers, byte[] body) {
    URI url =
        URI.create(
            (publicOrigin == null ? origin : publicOrigin.toString().replaceFirst("/$", ""))
                + target);
    if (token == null) {
      String query = url.getRawQuery() == null ? "" : '?' + url.getRawQuery();
      token =
          mint.apply(
              Request.builder(method, url.getRawAuthority(), url.getRawPath() + query)
                  .headers(headers)
                  .body(body)
                  .build());
    }
    return signer.fields(method, url, body, token);
  }
}
