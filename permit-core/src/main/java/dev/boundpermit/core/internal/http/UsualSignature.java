package dev.boundpermit.core.internal.http;

import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldParser;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;

/**
 * A request's signature fields when they are spelled exactly as {@link Binding#sign} and onedoor
 * spell them. That spelling is canonical, so it need be neither parsed in full nor written again.
 *
 * @param inputText the member of {@code Signature-Input}, as the signature base has it
 */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, never compared.
public record UsualSignature(Member.InnerList input, String inputText, byte[] signature) {
  private static final String LABEL = Binding.LABEL + '=';
  private static final String BEFORE_TIME =
      LABEL + FieldSerializer.member(new Member.InnerList(Binding.COVERED, Map.of())) + ";created=";
  private static final String BEFORE_KEY = ";keyid=\"";
  private static final String AFTER_KEY = "\";alg=\"ed25519\"";
  private static final String BEFORE_BYTES = LABEL + ':';

  /** The times of these centuries have ten digits. */
  private static final int TIME_DIGITS = 10;

  /** Base64 of 64 bytes has 86 characters, and then two of padding. */
  private static final int BASE64_DIGITS = 86;

  private static final String AFTER_BYTES = "==:";

  /** The last characters whose spare bits are zero. */
  private static final String LAST_DIGITS = "AQgw";

  /** Returns empty for any other spelling or key, which {@link FieldParser} must then read. */
  public static Optional<UsualSignature> of(String input, String signature, String thumbprint) {
    int timeEnd = BEFORE_TIME.length() + TIME_DIGITS;
    int keyStart = timeEnd + BEFORE_KEY.length();
    int bytesEnd = BEFORE_BYTES.length() + BASE64_DIGITS;
    boolean isUsual =
        input.length() == keyStart + thumbprint.length() + AFTER_KEY.length()
            && input.startsWith(BEFORE_TIME)
            && input.startsWith(BEFORE_KEY, timeEnd)
            && input.startsWith(thumbprint, keyStart)
            && input.endsWith(AFTER_KEY)
            && needsNoEscape(thumbprint)
            && signature.length() == bytesEnd + AFTER_BYTES.length()
            && signature.startsWith(BEFORE_BYTES)
            && signature.endsWith(AFTER_BYTES)
            && LAST_DIGITS.indexOf(signature.charAt(bytesEnd - 1)) >= 0;
    long created = isUsual ? time(input, timeEnd) : -1;
    if (created < 0) {
      return Optional.empty();
    }
    // The order of these parameters is never used, because inputText stands for them.
    Map<String, BareItem> parameters =
        Map.of(
            "created", new BareItem.Int(created),
            "keyid", new BareItem.Str(thumbprint),
            "alg", Binding.ALGORITHM);
    try {
      return Optional.of(
          new UsualSignature(
              new Member.InnerList(Binding.COVERED, parameters),
              input.substring(LABEL.length()),
              Base64.getDecoder().decode(signature.substring(BEFORE_BYTES.length(), bytesEnd))));
    } catch (IllegalArgumentException notBase64) {
      return Optional.empty();
    }
  }

  /** Returns -1 unless it is all digits, and the first is not a zero. */
  private static long time(String input, int end) {
    long time = 0;
    for (int i = end - TIME_DIGITS; i < end; i++) {
      int digit = input.charAt(i) - '0';
      if (digit < (time == 0 ? 1 : 0) || digit > 9) {
        return -1;
      }
      time = 10 * time + digit;
    }
    return time;
  }

  private static boolean needsNoEscape(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        return false;
      }
    }
    return true;
  }
}
