package dev.boundpermit.benchmarks;

import com.nimbusds.jose.JWSVerifier;
import com.nimbusds.jose.crypto.Ed25519Verifier;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.boundpermit.core.internal.http.Digests;
import java.security.PublicKey;
import java.security.Signature;
import java.util.HashSet;
import java.util.Set;

/**
 * What a Java team would write today: Nimbus for the permit, and the JDK for the request's
 * signature. It checks less than the thirteen steps do, and never derives the action.
 */
final class HandWritten {
  private final Traffic traffic;
  private final JWSVerifier issuer;
  private final PublicKey agent;
  private final Set<String> used = new HashSet<>();
  private int next;

  HandWritten(Traffic traffic) throws Exception {
    this.traffic = traffic;
    issuer = new Ed25519Verifier(OctetKeyPair.parse(traffic.issuerKey.verificationKey().toJwk()));
    agent = BareChecks.jdkKey(traffic.agentKey);
  }

  void verify() throws Exception {
    if (next == traffic.requests.size()) {
      next = 0;
      used.clear();
    }
    Traffic.Sent sent = traffic.requests.get(next++);
    SignedJWT permit = SignedJWT.parse(sent.field("AADP-Permit"));
    JWTClaimsSet claims = permit.getJWTClaimsSet();
    Signature signature = Signature.getInstance("Ed25519");
    signature.initVerify(agent);
    signature.update(sent.signatureBase());
    boolean holds =
        permit.verify(issuer)
            && claims.getAudience().contains(Traffic.AUDIENCE)
            && claims.getExpirationTime().toInstant().isAfter(Traffic.NOW)
            && sent.field("Content-Digest").equals(Digests.of(sent.body()))
            && signature.verify(sent.signature())
            && used.add(claims.getJWTID());
    if (!holds) {
      throw new IllegalStateException("a request failed");
    }
  }
}
