package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.server.studio.signin.OpenIdSettings;
import java.net.URI;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that let people sign in to the Studio through a provider. */
final class OpenIdOptions {
  private static final String SECRET_VARIABLE = "PERMIT_OIDC_SECRET";

  @Option(
      names = "--oidc-issuer",
      paramLabel = "URL",
      description =
          "Let people sign in by OpenID Connect at this provider. The client's secret is in "
              + SECRET_VARIABLE
              + '.')
  private @Nullable URI issuer;

  @Option(
      names = "--oidc-client-id",
      paramLabel = "ID",
      description = "The Studio's id at that provider.")
  private @Nullable String clientId;

  @Option(
      names = "--oidc-name-claim",
      paramLabel = "CLAIM",
      description = "The claim that has a principal's name. Default: email.")
  private @Nullable String nameClaim;

  @Option(
      names = "--oidc-groups-claim",
      paramLabel = "CLAIM",
      description =
          "The claim whose groups replace the principal's at each sign-in. Default: admins set the groups.")
  private @Nullable String groupsClaim;

  @Option(
      names = "--oidc-scope",
      paramLabel = "SCOPES",
      description = "What to ask for. Default: \"openid email profile\".")
  private @Nullable String scope;

  @Nullable OpenIdSettings settings() {
    if (Stream.of(issuer, clientId, nameClaim, groupsClaim, scope).allMatch(Objects::isNull)) {
      return null;
    } else if (issuer == null || clientId == null) {
      throw new FormatException("OpenID Connect needs both --oidc-issuer and --oidc-client-id");
    }
    String secret = System.getenv().getOrDefault(SECRET_VARIABLE, "").strip();
    return new OpenIdSettings(
        issuer,
        clientId,
        secret.isEmpty() ? null : secret,
        Objects.requireNonNullElse(scope, "openid email profile"),
        Objects.requireNonNullElse(nameClaim, "email"),
        groupsClaim);
  }
}
