package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.key.VerificationKey;
import java.util.Map;

/**
 * How a row names the key that signed it: by the key itself, so that an export needs nothing else.
 */
public final class SignerNames {
  private SignerNames() {}

  public static String name(VerificationKey key) {
    return new Fields(JsonText.object(key.toJwk())).string("x");
  }

  static VerificationKey key(String name) {
    return VerificationKey.parse(
        JsonWriter.compact(Map.of("kty", "OKP", "crv", "Ed25519", "x", name)));
  }
}
