package dev.boundpermit.core.internal.chain;

import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Signatures as a chain spells them: standard base64, in its one canonical form. */
public final class Signatures {
  private Signatures() {}

  public static String of(byte[] message, Signer key) {
    return spelled(key.sign(message));
  }

  static String spelled(byte[] signature) {
    return Base64.getEncoder().encodeToString(signature);
  }

  public static boolean holds(@Nullable Object spelled, byte[] message, VerificationKey key) {
    if (!(spelled instanceof String text)) {
      return false;
    }
    try {
      byte[] signature = Base64.getDecoder().decode(text);
      return Base64.getEncoder().encodeToString(signature).equals(text)
          && key.verifies(message, signature);
    } catch (IllegalArgumentException notBase64) {
      return false;
    }
  }
}
