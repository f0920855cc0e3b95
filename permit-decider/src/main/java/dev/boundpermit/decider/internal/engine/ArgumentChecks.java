package dev.boundpermit.decider.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.ledger.JsonText;
import dev.boundpermit.issuer.Grant;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks the arguments of the public API, so that whatever is accepted can be stored and read back.
 */
public final class ArgumentChecks {
  private static final int LONGEST_NAME = 500;
  private static final Pattern DIGEST = Pattern.compile("sha-256=:[A-Za-z0-9+/]{43}=:");

  private ArgumentChecks() {}

  public static String name(String what, String name) {
    if (name.isBlank() || name.length() > LONGEST_NAME) {
      throw new FormatException(what + " must have 1 to " + LONGEST_NAME + " characters");
    }
    return withoutKey(what, name);
  }

  /** Checks text that the ledger keeps for good, and that webhooks and other principals get. */
  public static String withoutKey(String what, String text) {
    if (BearerKey.isIn(text)) {
      throw new FormatException(
          what + " is a bearer key or has one in it, which must not go into the ledger");
    }
    return text(what, text);
  }

  public static String text(String what, String text) {
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw new FormatException(what + " has a lone surrogate");
    }
    return text;
  }

  /** Returns JSON text in ASCII, with every number exact. */
  public static String json(String what, Map<String, ? extends @Nullable Object> members) {
    try {
      String json = JsonWriter.compact(JsonValues.frozen(members));
      var unusedLimitCheck = JsonText.object(json);
      return json;
    } catch (FormatException e) {
      throw e.at(what);
    }
  }

  public static String toolDigest(String digest) {
    if (!DIGEST.matcher(digest).matches()) {
      throw new FormatException(
          "tool_digest must be the SHA-256 of the tool's definition, written sha-256=:BASE64:");
    }
    return digest;
  }

  public static String thumbprint(String thumbprint) {
    // The builder throws if the thumbprint is malformed.
    Grant.builder().presenterThumbprint(thumbprint);
    return thumbprint;
  }
}
