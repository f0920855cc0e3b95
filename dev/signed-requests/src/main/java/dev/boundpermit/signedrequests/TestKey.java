package dev.boundpermit.signedrequests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.boundpermit.core.key.SigningKey;
import java.util.Map;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/**
 * The keys that tests and vectors sign with. They are derived from a public seed, so they protect
 * nothing.
 */
public enum TestKey {
  ISSUER,
  SECOND_ISSUER,
  AGENT,
  UNTRUSTED,
  RECIPIENT;

  private static final String SEED = "boundpermit vectors 1";

  private final String x;

  TestKey() {
    byte[] point = new byte[Ed25519.PUBLIC_KEY_SIZE];
    Ed25519.generatePublicKey(seeded(seedLabel()), 0, point, 0);
    x = Encodings.url64(point);
  }

  /** Returns 32 bytes that depend on the seed and the label alone: a new case changes no other. */
  public static byte[] seeded(String label) {
    return Encodings.sha256(Encodings.utf8(SEED + '/' + label));
  }

  /** The published vectors fix each key, and so the label that it is derived from. */
  private String seedLabel() {
    return name().equals("UNTRUSTED") ? "STRANGER" : name();
  }

  public Map<String, Object> jwk() {
    return JsonTrees.object("crv", "Ed25519", "kty", "OKP", "x", x);
  }

  public Map<String, Object> jwk(String kid) {
    Map<String, Object> jwk = jwk();
    jwk.put("kid", kid);
    return jwk;
  }

  public SigningKey signingKey() {
    Map<String, Object> jwk = jwk();
    jwk.put("d", Encodings.url64(seeded(seedLabel())));
    return SigningKey.parse(JsonTrees.write(jwk));
  }

  public String thumbprint() {
    return Encodings.url64(Encodings.sha256(Encodings.utf8(JsonTrees.write(jwk()))));
  }

  public byte[] sign(String text) {
    byte[] message = text.getBytes(ISO_8859_1);
    byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
    Ed25519.sign(seeded(seedLabel()), 0, message, 0, message.length, signature, 0);
    return signature;
  }
}
