package dev.boundpermit.server.studio.signin;

import dev.boundpermit.core.internal.http.FetchUrls;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * An OpenID Connect provider, and how its claims are read.
 *
 * @param clientSecret null for a public client
 * @param nameClaim the claim whose value is the principal's name
 * @param groupsClaim the claim that has the principal's groups, or null if admins set them
 */
public record OpenIdSettings(
    URI issuer,
    String clientId,
    @Nullable String clientSecret,
    String scope,
    String nameClaim,
    @Nullable String groupsClaim) {
  public OpenIdSettings {
    var unused = FetchUrls.prefix("the OpenID Connect issuer", issuer);
  }

  @Override
  public String toString() {
    return "OpenIdSettings[" + issuer + ']';
  }
}
