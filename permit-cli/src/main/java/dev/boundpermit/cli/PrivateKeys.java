package dev.boundpermit.cli;

import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.core.vault.VaultSigner;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Path;
import java.util.Objects;

/** Opens what an option names as a private key: a file, or a key in Vault. */
final class PrivateKeys {
  /** For an option's help. */
  static final String FORMS = " A file, JWK or PEM, or vault:MOUNT/NAME@VERSION.";

  private static final String VAULT = "vault:";

  private PrivateKeys() {}

  static boolean isInVault(String name) {
    return name.startsWith(VAULT);
  }

  /** A key in Vault signs once now, so that a token which may not sign stops a server's start. */
  static Signer open(String name) throws IOException {
    Signer key = CheckedSigner.of(load(name));
    CheckedSigner.test(key);
    return key;
  }

  static VerificationKey publicHalf(String name) throws IOException {
    return load(name).verificationKey();
  }

  private static Signer load(String name) throws IOException {
    if (!isInVault(name)) {
      return SigningKey.load(Path.of(name));
    }
    try {
      return VaultSigner.open(name.substring(VAULT.length()));
    } catch (IOException e) {
      // An outage is not a wrong call, and has another exit code.
      if (e.getCause() instanceof ConnectException) {
        throw new SigningException(Objects.toString(e.getMessage()), e);
      }
      throw e;
    }
  }
}
