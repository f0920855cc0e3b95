package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.jws.Base64Url;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;

/** A client with an access token that is bound to its key, as RFC 9449 says. Both use ES256. */
final class DpopClient {
  private final ECKey issuerKey = new ECKeyGenerator(Curve.P_256).keyID("issuer").generate();
  private final ECKey key = new ECKeyGenerator(Curve.P_256).generate();
  private final String token;

  DpopClient() throws JOSEException {
    token =
        signed(
            new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(issuerKey.getKeyID()),
            new JWTClaimsSet.Builder()
                .subject("agent-7")
                .claim("exp", Instant.now().getEpochSecond() + 3600)
                .claim("cnf", Map.of("jkt", key.computeThumbprint().toString())),
            issuerKey);
  }

  String issuerKeySet() {
    return new JWKSet(issuerKey).toString();
  }

  /** Returns a request for this order, with a proof that is valid now. */
  String request(int order) {
    String proof =
        signed(
            new JWSHeader.Builder(JWSAlgorithm.ES256)
                .type(new JOSEObjectType("dpop+jwt"))
                .jwk(key.toPublicJWK()),
            new JWTClaimsSet.Builder()
                .jwtID(UUID.randomUUID().toString())
                .claim("iat", Instant.now().getEpochSecond())
                .claim("htm", "POST")
                .claim("htu", "http://" + Traffic.HOST + Traffic.PATH)
                .claim("ath", Base64Url.encode(Digests.sha256(token.getBytes(US_ASCII)))),
            key);
    String body = Traffic.order(order);
    return String.join(
        "\r\n",
        "POST " + Traffic.PATH + " HTTP/1.1",
        "Host: " + Traffic.HOST,
        "Authorization: DPoP " + token,
        "DPoP: " + proof,
        "Content-Type: application/json",
        "Content-Length: " + body.length(),
        "",
        body);
  }

  private static String signed(JWSHeader.Builder header, JWTClaimsSet.Builder claims, ECKey by) {
    SignedJWT jwt = new SignedJWT(header.build(), claims.build());
    try {
      jwt.sign(new ECDSASigner(by));
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
    return jwt.serialize();
  }
}
