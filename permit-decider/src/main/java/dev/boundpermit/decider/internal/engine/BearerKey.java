package dev.boundpermit.decider.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Pattern;

/** Makes and recognizes the bearer keys of principals. */
public final class BearerKey {
  /** Lets a scanner for leaked secrets, and a person, tell what a key is for. */
  private static final String PREFIX = "bpk_";

  /** Starts the name of whoever holds a key that is not a principal's. */
  public static final String UNNAMED = "key:";

  private static final int RANDOM_BYTES = 32;
  private static final Pattern FORM = Pattern.compile(PREFIX + "[A-Za-z0-9_-]{43}");

  private BearerKey() {}

  public static String generate() {
    byte[] secret = new byte[RANDOM_BYTES];
    new SecureRandom().nextBytes(secret);
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(secret);
  }

  /** Returns the hash by which the ledger knows a key, unless the text cannot be one. */
  public static Optional<String> hash(String key) {
    return FORM.matcher(key).matches()
        ? Optional.of(Digests.of(key.getBytes(UTF_8)))
        : Optional.empty();
  }

  /** Tells whether a text has a key in it, so that a slip cannot put one into the ledger. */
  public static boolean isIn(String text) {
    return FORM.matcher(text).find();
  }
}
