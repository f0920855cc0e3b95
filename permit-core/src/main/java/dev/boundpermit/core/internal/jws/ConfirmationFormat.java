package dev.boundpermit.core.internal.jws;

import dev.boundpermit.core.key.Signer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What recipients and presenters must agree on about a confirmation. */
public final class ConfirmationFormat {
  public static final String TYPE = "aadp-confirmation+jwt";
  public static final String FIELD = "AADP-Confirmation";
  public static final String EFFECTED = "effected";
  public static final String REFUSED = "refused";
  public static final String EFFECT_UNKNOWN = "effect-unknown";

  /** The dependencies that onedoor's reader knows, each with the step that needs it. */
  public static final Map<String, Integer> DEPENDENCY_STEPS =
      Map.of("presenter-key-directory", 8, "status", 10, "consume-store", 13);

  private ConfirmationFormat() {}

  public static String sign(Map<String, ? extends @Nullable Object> claims, Signer key) {
    return CompactJws.sign(TYPE, key.verificationKey().thumbprint(), claims, key);
  }
}
