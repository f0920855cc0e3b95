package dev.boundpermit.core.internal.jws;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A compact JWS whose form is strictly right. Nothing in it is verified yet. */
public final class CompactJws {
  private final String text;
  private final Map<String, @Nullable Object> header;
  private final Map<String, @Nullable Object> claims;
  private final byte[] signature;

  private CompactJws(
      String text,
      Map<String, @Nullable Object> header,
      Map<String, @Nullable Object> claims,
      byte[] signature) {
    this.text = text;
    this.header = header;
    this.claims = claims;
    this.signature = signature;
  }

  public static CompactJws parse(String text, JsonLimits limits) {
    int first = text.indexOf('.');
    int second = text.indexOf('.', first + 1);
    if (second < 0 || text.indexOf('.', second + 1) >= 0) {
      throw new FormatException("a token has three parts, with a dot between them");
    }
    Function<byte[], Map<String, @Nullable Object>> json = part -> StrictJson.object(part, limits);
    return new CompactJws(
        text,
        part("header", text.substring(0, first), json),
        part("payload", text.substring(first + 1, second), json),
        part("signature", text.substring(second + 1), Function.identity()));
  }

  private static <T> T part(String name, String encoded, Function<byte[], T> reader) {
    try {
      return reader.apply(Base64Url.decode(encoded));
    } catch (FormatException e) {
      throw e.at("the token's " + name);
    }
  }

  public String text() {
    return text;
  }

  public Map<String, @Nullable Object> header() {
    return header;
  }

  public Map<String, @Nullable Object> claims() {
    return claims;
  }

  public boolean isSignedBy(VerificationKey key) {
    return key.verifies(text.substring(0, text.lastIndexOf('.')).getBytes(US_ASCII), signature);
  }
}
