package dev.boundpermit.verifier.internal.fetch;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.key.VerificationKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The valid Ed25519 public keys of a JWK Set. Other keys are skipped, since a set may serve other
 * purposes too.
 */
final class PublishedKeys {
  private final Map<String, VerificationKey> byText = new HashMap<>();
  private final Map<String, VerificationKey> byThumbprint = new HashMap<>();
  private final Map<Optional<String>, List<VerificationKey>> byKeyId = new HashMap<>();
  private String passedOver = "";

  /**
   * Reads a set.
   *
   * @param earlier keys that need no second validation
   */
  PublishedKeys(byte[] body, @Nullable PublishedKeys earlier) {
    if (!(StrictJson.object(SavedFiles.text(body), JsonLimits.DEFAULT).get("keys")
        instanceof List<?> members)) {
      throw new FormatException("it is not a key set: it has no array called keys");
    }
    for (int i = 0; i < members.size(); i++) {
      String text = JsonWriter.compact(members.get(i));
      try {
        VerificationKey known = earlier == null ? null : earlier.byText.get(text);
        if (!(members.get(i) instanceof Map)) {
          throw new FormatException("it is not a JWK");
        }
        add(text, known != null ? known : VerificationKey.parse(text));
      } catch (FormatException e) {
        passedOver = "; keys[" + i + "] was passed over: " + e.getMessage();
      }
    }
  }

  /** Returns the keys with this {@code kid}; for null, those with none. */
  List<VerificationKey> withKeyId(@Nullable String keyId) {
    return byKeyId.getOrDefault(Optional.ofNullable(keyId), List.of());
  }

  @Nullable VerificationKey withThumbprint(String thumbprint) {
    return byThumbprint.get(thumbprint);
  }

  /**
   * Returns text about the last key that was skipped, to append to a message; empty if none was.
   */
  String passedOver() {
    return passedOver;
  }

  private void add(String text, VerificationKey key) {
    if (byText.putIfAbsent(text, key) == null) {
      byThumbprint.put(key.thumbprint(), key);
      byKeyId.computeIfAbsent(key.keyId(), id -> new ArrayList<>()).add(key);
    }
  }
}
