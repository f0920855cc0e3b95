package dev.boundpermit.core.key;

import static org.bouncycastle.util.Arrays.concatenate;

import dev.boundpermit.core.internal.text.Text;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Provider;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Amazon Corretto Crypto Provider's check of one key's signatures, which is about twice as fast as
 * BouncyCastle's. The provider is used without being registered.
 */
final class Corretto {
  private static final String SWITCH = "boundpermit.corretto";
  private static final String CLASS =
      "com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider";
  private static final byte[] X509_PREFIX = HexFormat.of().parseHex("302a300506032b6570032100");

  /** The provider, unless it is not to be used, and what to tell an operator. */
  private record Found(@Nullable Provider provider, String description) {
    static Found none(String why) {
      return new Found(null, "BouncyCastle (Corretto's provider " + why + ')');
    }
  }

  /** Loads the native library when it is first needed, which takes longer than a short command. */
  private static final class Once {
    static final Found FOUND = find();

    private Once() {}
  }

  private final StartedSignatures checks;

  /** The key must have passed BouncyCastle's validation: Corretto accepts small orders. */
  Corretto(byte[] key) {
    checks =
        new StartedSignatures(
            check ->
                check.initVerify(
                    KeyFactory.getInstance("Ed25519")
                        .generatePublic(new X509EncodedKeySpec(concatenate(X509_PREFIX, key)))));
  }

  static String description() {
    return Once.FOUND.description();
  }

  /** Returns the provider, or null if it is not to be used. */
  static @Nullable Provider provider() {
    return Once.FOUND.provider();
  }

  /** False means only that it did not confirm the signature: it may be absent, or have failed. */
  boolean confirms(byte[] bytes, int offset, int length, byte[] signature) {
    Provider provider = provider();
    try {
      return provider != null && check(provider, bytes, offset, length, signature);
    } catch (GeneralSecurityException | RuntimeException suchAsPastOneMebibyte) {
      return false;
    }
  }

  private boolean check(Provider provider, byte[] bytes, int offset, int length, byte[] signature)
      throws GeneralSecurityException {
    return checks.use(
        provider,
        check -> {
          check.update(bytes, offset, length);
          return check.verify(signature);
        });
  }

  private static Found find() {
    if ("false".equals(System.getProperty(SWITCH))) {
      return Found.none("is turned off by " + SWITCH);
    }
    try {
      Class<?> type = Class.forName(CLASS);
      Provider provider = (Provider) type.getField("INSTANCE").get(null);
      type.getMethod("assertHealthy").invoke(provider);
      return tellsGoodFromBad(provider)
          ? new Found(provider, "Amazon Corretto Crypto Provider " + provider.getVersionStr())
          : Found.none("gave a wrong answer in its test");
    } catch (ClassNotFoundException e) {
      return Found.none("is not on the class path");
    } catch (ReflectiveOperationException
        | GeneralSecurityException
        | RuntimeException
        | LinkageError e) {
      Throwable cause = e;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      return Found.none("does not run here: " + Text.printable(Text.shorten(cause.toString())));
    }
  }

  private static boolean tellsGoodFromBad(Provider provider) throws GeneralSecurityException {
    SigningKey signer = SigningKey.generate();
    Corretto corretto = new Corretto(signer.verificationKey().encoded());
    byte[] message = {1, 2};
    byte[] signature = signer.sign(message);
    return Arrays.equals(signature, signer.corretto.signWith(provider, message))
        && corretto.check(provider, message, 0, 2, signature)
        && !corretto.check(provider, message, 0, 1, signature);
  }
}
