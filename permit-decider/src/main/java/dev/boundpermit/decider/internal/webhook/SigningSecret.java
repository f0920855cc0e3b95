package dev.boundpermit.decider.internal.webhook;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.text.FormatException;
import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A secret that makes the symmetric signatures of Standard Webhooks, which are called v1. */
public final class SigningSecret {
  private static final String PREFIX = "whsec_";
  private static final String ALGORITHM = "HmacSHA256";
  private static final int FEWEST_BYTES = 24;
  private static final int MOST_BYTES = 64;

  private final SecretKeySpec key;

  private SigningSecret(byte[] key) {
    this.key = new SecretKeySpec(key, ALGORITHM);
  }

  /** Reads a secret. Space around it is ignored, since a file that holds one ends in a newline. */
  public static SigningSecret parse(String text) {
    String secret = text.strip();
    if (!secret.startsWith(PREFIX)) {
      throw malformed();
    }
    byte[] key;
    try {
      key = Base64.getDecoder().decode(secret.substring(PREFIX.length()));
    } catch (IllegalArgumentException quotesTheSecret) {
      throw malformed();
    }
    if (key.length < FEWEST_BYTES || key.length > MOST_BYTES) {
      throw malformed();
    }
    return new SigningSecret(key);
  }

  /** Returns one entry of the field {@code webhook-signature}. */
  String sign(String id, long timestamp, byte[] body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update((id + '.' + timestamp + '.').getBytes(US_ASCII));
      return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has " + ALGORITHM, e);
    }
  }

  private static FormatException malformed() {
    return new FormatException(
        "a secret is whsec_ and the base64 of 24 to 64 random bytes; make one with: echo whsec_$(openssl rand -base64 32)");
  }
}
