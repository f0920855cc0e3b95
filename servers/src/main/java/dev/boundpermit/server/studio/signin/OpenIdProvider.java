package dev.boundpermit.server.studio.signin;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.BoundedExchange;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.server.studio.web.Visit;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.text.ParseException;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The code flow of OpenID Connect, with PKCE. It reads the provider's settings when it first needs
 * them.
 */
final class OpenIdProvider {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int MOST_BYTES = 512 * 1024;

  private record Endpoints(URI authorization, URI token, JWKSource<SecurityContext> keys) {}

  private final OpenIdSettings settings;
  private final String redirect;
  private final HttpClient http = HttpClient.newBuilder().connectTimeout(TIMEOUT).build();
  private volatile @Nullable Endpoints endpoints;

  OpenIdProvider(OpenIdSettings settings, String redirect) {
    this.settings = settings;
    this.redirect = redirect;
  }

  String authorizationUrl(String state, String nonce, String verifier) throws IOException {
    URI endpoint = endpoints().authorization();
    return endpoint
        + (endpoint.getRawQuery() == null ? "?" : "&")
        + encoded(
            Map.of(
                "response_type",
                "code",
                "client_id",
                settings.clientId(),
                "redirect_uri",
                redirect,
                "scope",
                settings.scope(),
                "state",
                state,
                "nonce",
                nonce,
                "code_challenge",
                Base64Url.encode(Digests.sha256(verifier.getBytes(UTF_8))),
                "code_challenge_method",
                "S256"));
  }

  /** Trades a code for an ID token, and returns its claims once they are checked. */
  Map<String, Object> claims(String code, String nonce, String verifier) throws IOException {
    Endpoints known = endpoints();
    Map<String, String> form =
        new HashMap<>(
            Map.of(
                "grant_type",
                "authorization_code",
                "code",
                code,
                "redirect_uri",
                redirect,
                "code_verifier",
                verifier));
    HttpRequest.Builder request =
        HttpRequest.newBuilder(known.token())
            .header("Content-Type", "application/x-www-form-urlencoded");
    if (settings.clientSecret() == null) {
      form.put("client_id", settings.clientId());
    } else {
      String pair =
          URLEncoder.encode(settings.clientId(), UTF_8)
              + ':'
              + URLEncoder.encode(settings.clientSecret(), UTF_8);
      request.header(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
    }
    String token =
        fetch(request.POST(HttpRequest.BodyPublishers.ofString(encoded(form)))).string("id_token");

    DefaultJWTProcessor<SecurityContext> checks = new DefaultJWTProcessor<>();
    Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
    algorithms.addAll(JWSAlgorithm.Family.EC);
    checks.setJWSKeySelector(new JWSVerificationKeySelector<>(algorithms, known.keys()));
    checks.setJWTClaimsSetVerifier(
        new DefaultJWTClaimsVerifier<>(
            settings.clientId(),
            new JWTClaimsSet.Builder()
                .issuer(settings.issuer().toString())
                .claim("nonce", nonce)
                .build(),
            new HashSet<>(List.of("sub", "exp", "iat"))));
    try {
      JWTClaimsSet claims = checks.process(token, null);
      if (!settings
          .clientId()
          .equals(
              Objects.requireNonNullElse(
                  claims.getClaim("azp"),
                  claims.getAudience().size() == 1 ? settings.clientId() : ""))) {
        throw new BadJOSEException("it was issued to another client");
      }
      return claims.getClaims();
    } catch (ParseException | BadJOSEException | JOSEException e) {
      throw new IOException("its ID token is not valid: " + e.getMessage(), e);
    }
  }

  private Endpoints endpoints() throws IOException {
    Endpoints known = endpoints;
    if (known == null) {
      Fields found =
          fetch(
              HttpRequest.newBuilder(
                  URI.create(
                      FetchUrls.folder(settings.issuer()) + ".well-known/openid-configuration")));
      if (!found.string("issuer").equals(settings.issuer().toString())) {
        throw new IOException(
            "it calls itself "
                + quote(found.string("issuer"))
                + ", which --oidc-issuer must match exactly");
      }
      int millis = (int) TIMEOUT.toMillis();
      known =
          new Endpoints(
              url(found, "authorization_endpoint"),
              url(found, "token_endpoint"),
              JWKSourceBuilder.<SecurityContext>create(
                      url(found, "jwks_uri").toURL(),
                      new DefaultResourceRetriever(millis, millis, MOST_BYTES))
                  .refreshAheadCache(false)
                  .build());
      endpoints = known;
    }
    return known;
  }

  private static URI url(Fields settings, String name) {
    return FetchUrls.secure("its " + name, URI.create(settings.string(name)));
  }

  private Fields fetch(HttpRequest.Builder request) throws IOException {
    HttpRequest built = request.header("Accept", "application/json").build();
    try {
      Response response = BoundedExchange.send(http, built, TIMEOUT, MOST_BYTES);
      if (response.status() != 200) {
        throw new IOException(
            built.uri()
                + " answered "
                + response.status()
                + ' '
                + quote(new String(response.body(), UTF_8)));
      }
      return new Fields(StrictJson.object(response.body(), JsonLimits.DEFAULT));
    } catch (ConnectException e) {
      throw new IOException(built.uri() + " cannot be reached", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("the Studio is stopping", e);
    }
  }

  private static String encoded(Map<String, String> values) {
    return Visit.link("", values).substring(1);
  }
}
