package dev.boundpermit.decider.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses JSON that is held as text, such as the parameters inside a ledger row. */
public final class JsonText {
  private JsonText() {}

  public static Map<String, @Nullable Object> object(String json) {
    return StrictJson.object(json.getBytes(UTF_8), JsonLimits.DEFAULT);
  }
}
