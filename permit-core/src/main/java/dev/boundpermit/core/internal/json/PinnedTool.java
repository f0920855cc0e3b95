package dev.boundpermit.core.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The definition that a policy's tool must have.
 *
 * @param json the definition in canonical form
 * @param digest what a request must give as its {@code tool_digest}
 */
public record PinnedTool(String json, String digest) {
  /** Takes a string alone, because YAML would retype a schema's values, and drop its nulls. */
  public static PinnedTool read(Setting setting) {
    if (!(setting.scalar() instanceof String text)) {
      throw setting.expected(
          "the tool's definition as a string of JSON; write tool_definition: | and put the JSON on the lines below, indented");
    }
    try {
      String json = CanonicalJson.write(StrictJson.object(text, JsonLimits.HIGHEST));
      return new PinnedTool(json, Digests.of(json.getBytes(UTF_8)));
    } catch (FormatException e) {
      throw setting.fault("in its JSON, " + e.getMessage());
    }
  }

  public Map<String, @Nullable Object> members() {
    return StrictJson.object(json, JsonLimits.HIGHEST);
  }
}
