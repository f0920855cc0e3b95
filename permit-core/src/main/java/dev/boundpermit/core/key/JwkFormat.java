package dev.boundpermit.core.key;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.util.Base64URL;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Ed25519 keys as JWKs, RFC 8037. The members are read here because Nimbus takes sloppy base64url,
 * under which one key would have several thumbprints.
 */
final class JwkFormat {
  private JwkFormat() {}

  static KeyMaterial read(String text) {
    Map<String, @Nullable Object> jwk = StrictJson.object(text, JsonLimits.DEFAULT);
    requireSigningCurve(jwk);
    byte[] publicKey = bytes(jwk, "x");
    String keyId = jwk.containsKey("kid") ? string(jwk, "kid") : null;
    return jwk.containsKey("d")
        ? KeyMaterial.ofPrivate(bytes(jwk, "d"), publicKey, keyId)
        : KeyMaterial.ofPublic(publicKey, keyId);
  }

  static String write(byte[] publicKey, byte @Nullable [] seed, @Nullable String keyId) {
    Map<String, Object> jwk = new LinkedHashMap<>();
    jwk.put("kty", "OKP");
    jwk.put("crv", "Ed25519");
    if (keyId != null) {
      jwk.put("kid", keyId);
    }
    jwk.put("x", Base64Url.encode(publicKey));
    if (seed != null) {
      jwk.put("d", Base64Url.encode(seed));
    }
    return JsonWriter.compact(jwk);
  }

  static String thumbprint(byte[] publicKey) {
    try {
      return new OctetKeyPair.Builder(Curve.Ed25519, Base64URL.encode(publicKey))
          .build()
          .computeThumbprint()
          .toString();
    } catch (JOSEException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  private static void requireSigningCurve(Map<String, @Nullable Object> jwk) {
    if (!jwk.containsKey("kty") && jwk.containsKey("keys")) {
      throw new FormatException("this is a key set; give one of its keys");
    }
    String type = string(jwk, "kty");
    if (!type.equals("OKP") || !string(jwk, "crv").equals("Ed25519")) {
      String curve = jwk.get("crv") instanceof String name ? " and crv " + quote(name) : "";
      throw new FormatException(
          "only Ed25519 keys are supported, and this one has kty " + quote(type) + curve);
    }
    if (jwk.containsKey("alg") && !PermitFormat.ALGORITHMS.contains(string(jwk, "alg"))) {
      throw new FormatException("the key's alg is neither EdDSA nor Ed25519");
    }
    if (jwk.containsKey("use") && !string(jwk, "use").equals("sig")) {
      throw new FormatException("the key's use is not sig");
    }
    if (jwk.containsKey("key_ops")
        && !(jwk.get("key_ops") instanceof List<?> operations
            && (operations.contains("sign") || operations.contains("verify")))) {
      throw new FormatException("the key's key_ops has neither sign nor verify");
    }
  }

  private static byte[] bytes(Map<String, @Nullable Object> jwk, String name) {
    String encoded = string(jwk, name);
    try {
      return Base64Url.decode(encoded);
    } catch (FormatException e) {
      throw e.at("the key's " + name);
    }
  }

  private static String string(Map<String, @Nullable Object> jwk, String name) {
    if (jwk.get(name) instanceof String value && !value.isEmpty()) {
      return value;
    }
    throw new FormatException("the key's " + name + " must be a non-empty string");
  }
}
