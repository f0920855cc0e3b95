package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.nimbusds.jose.jwk.OctetKeyPair;
import dev.boundpermit.core.key.SigningKey;
import java.text.ParseException;
import java.util.Base64;
import java.util.List;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The floor: a request's two Ed25519 checks, with keys and messages ready. */
@State(Scope.Thread)
public class BareChecks {
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Signed(byte[] message, byte[] signature) {
    boolean isBy(Ed25519.PublicPoint key) {
      return Ed25519.verify(signature, 0, key, message, 0, message.length);
    }
  }

  private final Traffic traffic = new Traffic(Ratios.REQUESTS, null);
  private final Ed25519.PublicPoint issuer = point(traffic.issuerKey);
  private final Ed25519.PublicPoint agent = point(traffic.agentKey);
  private final List<Signed> permits = traffic.requests.stream().map(BareChecks::permit).toList();
  private final List<Signed> requests = traffic.requests.stream().map(BareChecks::request).toList();
  private int next;

  /** Checks the next request's two signatures. */
  @Benchmark
  public void check() {
    next = (next + 1) % Ratios.REQUESTS;
    if (!permits.get(next).isBy(issuer) || !requests.get(next).isBy(agent)) {
      throw new IllegalStateException("a signature does not hold");
    }
  }

  private static Signed permit(Traffic.Sent sent) {
    String token = sent.field("AADP-Permit");
    int dot = token.lastIndexOf('.');
    return new Signed(
        token.substring(0, dot).getBytes(US_ASCII),
        Base64.getUrlDecoder().decode(token.substring(dot + 1)));
  }

  private static Signed request(Traffic.Sent sent) {
    String base =
        String.join(
            "\n",
            "\"@method\": POST",
            "\"@authority\": " + Traffic.HOST,
            "\"@path\": " + Traffic.PATH,
            "\"@query\": ?",
            "\"content-digest\": " + sent.field("Content-Digest"),
            "\"idempotency-key\": " + sent.field("Idempotency-Key"),
            "\"aadp-permit\": " + sent.field("AADP-Permit"),
            "\"@signature-params\": " + sent.field("Signature-Input").replace("sig1=", ""));
    return new Signed(
        base.getBytes(US_ASCII),
        Base64.getDecoder().decode(sent.field("Signature").split(":", -1)[1]));
  }

  private static Ed25519.PublicPoint point(SigningKey key) {
    try {
      byte[] x = OctetKeyPair.parse(key.verificationKey().toJwk()).getDecodedX();
      return requireNonNull(Ed25519.validatePublicKeyFullExport(x, 0));
    } catch (ParseException e) {
      throw new IllegalStateException(e);
    }
  }
}
