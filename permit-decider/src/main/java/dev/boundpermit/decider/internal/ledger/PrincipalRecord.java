package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.decider.Role;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A principal, as its latest row in the ledger has it.
 *
 * @param added the row that added it
 * @param changed its latest row
 */
public record PrincipalRecord(
    String name, PrincipalSettings settings, List<Key> keys, long added, long changed) {
  /** What a principal's row records. */
  public enum Event {
    ADDED,
    CHANGED,
    ROTATED,
    REMOVED
  }

  /**
   * A bearer key. It has 256 random bits, so its hash gives nothing away.
   *
   * @param expiresAt null until a rotation replaces it
   */
  public record Key(String hash, @Nullable Instant expiresAt) {
    static Key read(Fields key) {
      return new Key(key.string("hash"), key.has("expires_at") ? key.instant("expires_at") : null);
    }

    public Map<String, String> json() {
      return expiresAt == null
          ? Map.of("hash", hash)
          : Map.of("hash", hash, "expires_at", expiresAt.toString());
    }
  }

  public Role role() {
    return settings.role();
  }
}
