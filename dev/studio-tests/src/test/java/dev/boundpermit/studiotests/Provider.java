package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.oauth2.sdk.TokenRequest;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.server.studio.signin.OpenIdSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import no.nav.security.mock.oauth2.MockOAuth2Server;
import no.nav.security.mock.oauth2.token.DefaultOAuth2TokenCallback;

/** An OpenID Connect provider on loopback, which signs in whomever the test has named. */
final class Provider implements AutoCloseable {
  static final String CLIENT = "studio";
  private static final String REALM = "shop";

  private final MockOAuth2Server server = new MockOAuth2Server();

  Provider() {
    server.start(InetAddress.getLoopbackAddress(), 0);
  }

  String issuer() {
    return server.issuerUrl(REALM).toString();
  }

  OpenIdSettings settings() {
    return new OpenIdSettings(
        URI.create(issuer()), CLIENT, "client-secret", "openid email", "email", "groups");
  }

  /** Returns the claims of a person whose address is verified, for a test to change. */
  static Map<String, Object> claimsOf(String email, String... groups) {
    return new HashMap<>(Map.of("email", email, "email_verified", true, "groups", List.of(groups)));
  }

  /** Puts these claims into the next ID token, over those that it would have. */
  void willClaim(Map<String, Object> claims) {
    server.enqueueCallback(
        new DefaultOAuth2TokenCallback(REALM) {
          @Override
          public Map<String, Object> addClaims(TokenRequest request) {
            return claims;
          }
        });
  }

  /** Starts a sign-in, and returns the path and query that the provider sends the browser to. */
  String authorize(HttpVisitor visitor) throws IOException {
    Reply start = visitor.get("/oidc/start?next=/rules");
    URI url = URI.create(start.field("Location"));
    assertThat(url.toString())
        .as("status %s", start.status())
        .startsWith(issuer())
        .contains("code_challenge_method=S256");
    HttpVisitor atProvider = new HttpVisitor(url.getPort());
    atProvider.fields.put("Host", url.getAuthority());
    Reply answer = atProvider.get(url.getRawPath() + '?' + url.getRawQuery());
    URI back = URI.create(answer.field("Location"));
    return back.getRawPath() + '?' + back.getRawQuery();
  }

  @Override
  public void close() {
    server.shutdown();
  }
}
