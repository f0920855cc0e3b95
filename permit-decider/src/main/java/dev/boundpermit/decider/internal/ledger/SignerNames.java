package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.key.VerificationKey;
import java.util.Map;

/**
 * Converts between a public key and the name by which a row identifies its signer. The name is the
 * key itself, so that an export can be checked with nothing else.
 */
public final class SignerNames {
  private SignerNames() {}

  public static String name(VerificationKey key) {
    return new Fields(JsonText.object(key.toJwk())).string("x");
  }

  public static VerificationKey key(String name) {
    return VerificationKey.parse(
        JsonWriter.compact(Map.of("kty", "OKP", "crv", "Ed25519", "x", name)));
  }
}
