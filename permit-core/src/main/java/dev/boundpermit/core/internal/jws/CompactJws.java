package dev.boundpermit.core.internal.jws;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A compact JWS whose form is strictly right. Nothing in it is verified yet. */
public final class CompactJws {
  private final byte[] ascii;
  private final int signedLength;
  private final Header header;
  private final Map<String, @Nullable Object> claims;
  private final byte[] signature;

  /** A token's header, with its spelling in base64url. */
  public record Header(String encoded, Map<String, @Nullable Object> members) {}

  /** Refuses a header, before the rest is read. */
  public interface HeaderCheck<E extends Exception> {
    void require(Map<String, @Nullable Object> header) throws E;
  }

  private <E extends Exception> CompactJws(
      String text, JsonLimits limits, HeaderCheck<E> check, @Nullable Header passed) throws E {
    int headerLength = text.indexOf('.');
    signedLength = text.indexOf('.', headerLength + 1);
    if (signedLength < 0 || text.indexOf('.', signedLength + 1) >= 0) {
      throw new FormatException("a token has three parts, with a dot between them");
    }
    // No character beyond ASCII becomes a byte of base64url. A surrogate pair becomes just one
    // byte.
    ascii = text.getBytes(ISO_8859_1);
    if (ascii.length != text.length()) {
      throw new FormatException("the token is not base64url");
    }
    Function<byte[], Map<String, @Nullable Object>> json =
        part -> StrictJson.lazyObject(part, limits);
    if (passed != null
        && passed.encoded().length() == headerLength
        && text.startsWith(passed.encoded())) {
      header = passed;
    } else {
      header =
          new Header(text.substring(0, headerLength), part("header", ascii, 0, headerLength, json));
      check.require(header.members());
    }
    // The payload is the most costly to parse, so it comes last.
    signature = part("signature", ascii, signedLength + 1, ascii.length, Function.identity());
    claims = part("payload", ascii, headerLength + 1, signedLength, json);
  }

  public static CompactJws parse(String text, JsonLimits limits) {
    return new CompactJws(text, limits, header -> {}, null);
  }

  /**
   * Reads a token whose header must pass a check first.
   *
   * @param passed an earlier token's header that passed the same check under the same limits. It is
   *     not read again if this token has it too
   */
  public static <E extends Exception> CompactJws parse(
      String text, JsonLimits limits, HeaderCheck<E> check, @Nullable Header passed) throws E {
    return new CompactJws(text, limits, check, passed);
  }

  public static String sign(
      String type, String keyId, Map<String, ? extends @Nullable Object> claims, Signer key) {
    String input =
        Base64Url.encode(CanonicalJson.utf8(Map.of("alg", "EdDSA", "typ", type, "kid", keyId)))
            + '.'
            + Base64Url.encode(CanonicalJson.utf8(claims));
    return input + '.' + Base64Url.encode(key.sign(input.getBytes(ISO_8859_1)));
  }

  private static <T> T part(
      String name, byte[] ascii, int from, int to, Function<byte[], T> reader) {
    try {
      return reader.apply(Base64Url.decode(ascii, from, to));
    } catch (FormatException e) {
      throw e.at("the token's " + name);
    }
  }

  public String text() {
    return new String(ascii, US_ASCII);
  }

  /** Returns the digest of the whole token. */
  public String digest() {
    return Digests.of(ascii);
  }

  public Map<String, @Nullable Object> header() {
    return header.members();
  }

  public Header spelledHeader() {
    return header;
  }

  public Map<String, @Nullable Object> claims() {
    return claims;
  }

  public boolean isSignedBy(VerificationKey key) {
    return key.verifies(ascii, 0, signedLength, signature);
  }
}
