package dev.boundpermit.core.internal.jws;

import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The check of {@code typ}, {@code alg} and {@code crit} that every token of this protocol must
 * pass.
 */
public final class JwsHeader {
  /** What can be wrong with a header. Each reader words its own message. */
  public enum Defect {
    /**
     * {@code typ} is not the expected type, so the token may have been signed for another purpose.
     */
    TYPE,
    /** {@code alg} is not a name of Ed25519. */
    ALGORITHM,
    /** There is a {@code crit}, which demands an extension, and none is understood. */
    CRITICAL
  }

  private JwsHeader() {}

  /** Returns everything that is wrong with the header of a token that should have this type. */
  public static Set<Defect> defects(Map<String, @Nullable Object> header, String type) {
    Set<Defect> defects = EnumSet.noneOf(Defect.class);
    if (!type.equals(header.get("typ"))) {
      defects.add(Defect.TYPE);
    }
    if (!(header.get("alg") instanceof String alg && PermitFormat.ALGORITHMS.contains(alg))) {
      defects.add(Defect.ALGORITHM);
    }
    if (header.containsKey("crit")) {
      defects.add(Defect.CRITICAL);
    }
    return defects;
  }
}
