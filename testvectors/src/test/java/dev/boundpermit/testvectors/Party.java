package dev.boundpermit.testvectors;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.boundpermit.core.key.SigningKey;
import java.util.Map;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** The holders of the vectors' keys, which follow from the seed and protect nothing. */
enum Party {
  ISSUER,
  SECOND_ISSUER,
  AGENT,
  STRANGER,
  RECIPIENT;

  private static final String SEED = "boundpermit vectors 1";

  private final String x;

  Party() {
    byte[] point = new byte[Ed25519.PUBLIC_KEY_SIZE];
    Ed25519.generatePublicKey(seeded(name()), 0, point, 0);
    x = Bytes.url64(point);
  }

  /** Returns 32 bytes that depend on the seed and the label alone: a new case changes no other. */
  static byte[] seeded(String label) {
    return Bytes.sha256(Bytes.utf8(SEED + '/' + label));
  }

  Map<String, Object> jwk() {
    return Json.object("crv", "Ed25519", "kty", "OKP", "x", x);
  }

  Map<String, Object> jwk(String kid) {
    Map<String, Object> jwk = jwk();
    jwk.put("kid", kid);
    return jwk;
  }

  SigningKey signingKey() {
    Map<String, Object> jwk = jwk();
    jwk.put("d", Bytes.url64(seeded(name())));
    return SigningKey.parse(Json.write(jwk));
  }

  String thumbprint() {
    return Bytes.url64(Bytes.sha256(Bytes.utf8(Json.write(jwk()))));
  }

  byte[] sign(String text) {
    byte[] message = text.getBytes(ISO_8859_1);
    byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
    Ed25519.sign(seeded(name()), 0, message, 0, message.length, signature, 0);
    return signature;
  }
}
