package dev.boundpermit.core.vault;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One version of an Ed25519 key in Vault's transit engine. Rotating the key in Vault adds a
 * version, and does not change this signer. Thread-safe.
 */
public final class VaultSigner implements Signer {
  private static final String SEGMENT = "\\w[\\w.-]*";
  private static final Pattern KEY =
      Pattern.compile("((?:%s/){1,16})(%s)@([1-9][0-9]{0,8})".formatted(SEGMENT, SEGMENT));

  /** The first call also starts the HTTP client, and makes the connection. */
  private static final Duration OPEN_TIMEOUT = Duration.ofSeconds(10);

  private final VaultClient vault;
  private final String signPath;
  private final BigInteger version;
  private final VerificationKey key;

  private VaultSigner(VaultClient vault, String signPath, BigInteger version, VerificationKey key) {
    this.vault = vault;
    this.signPath = signPath;
    this.version = version;
    this.key = key;
  }

  /** Does what {@link #open(String, Map)} does, with this process's environment variables. */
  public static VaultSigner open(String key) throws IOException {
    return open(key, System.getenv());
  }

  /**
   * Reads the public key from Vault. Its {@code kid} is its thumbprint.
   *
   * @param key {@code MOUNT/NAME@VERSION}, such as {@code transit/issuer@1}
   * @param settings {@code VAULT_ADDR}, and either {@code VAULT_TOKEN} or {@code VAULT_TOKEN_FILE};
   *     perhaps {@code VAULT_NAMESPACE} and {@code VAULT_CACERT}
   * @throws IllegalArgumentException if a setting is wrong, or the key is not one that can be used
   * @throws IOException if Vault cannot be reached, or refuses
   */
  public static VaultSigner open(String key, Map<String, String> settings) throws IOException {
    Matcher parts = KEY.matcher(key);
    if (!parts.matches()) {
      throw new FormatException(
          "a key in Vault is named MOUNT/NAME@VERSION, such as transit/issuer@1");
    }
    VaultClient vault = new VaultClient(settings);
    try {
      Fields found = vault.get(parts.group(1) + "keys/" + parts.group(2), OPEN_TIMEOUT);
      return new VaultSigner(
          vault,
          parts.group(1) + "sign/" + parts.group(2),
          new BigInteger(parts.group(3)),
          publicKey(found, parts.group(3)));
    } catch (FormatException e) {
      throw e.at("the key " + key);
    } catch (IOException e) {
      throw new IOException("cannot read the key " + key + ": " + e.getMessage(), e);
    }
  }

  @Override
  public VerificationKey verificationKey() {
    return key;
  }

  /**
   * Asks Vault for a signature.
   *
   * @throws SigningException if Vault gives none
   */
  @Override
  public byte[] sign(byte[] message) {
    try {
      String signature =
          vault
              .post(
                  signPath,
                  Map.of(
                      "input", Base64.getEncoder().encodeToString(message), "key_version", version),
                  timeout())
              .string("signature");
      // It has the form vault:v1:BASE64.
      return Base64.getDecoder().decode(signature.substring(signature.lastIndexOf(':') + 1));
    } catch (IOException e) {
      throw new SigningException(String.valueOf(e.getMessage()), e);
    } catch (IllegalArgumentException e) {
      throw new SigningException("Vault's answer has no signature", e);
    }
  }

  @Override
  public String toString() {
    return "VaultSigner[" + key.thumbprint() + ']';
  }

  private static VerificationKey publicKey(Fields found, String version) {
    var unusedType = found.oneOf("type", List.of("ed25519"));
    if (found.flag("derived")) {
      throw new FormatException("it is a derived key, which has no single public key");
    } else if (!found.object("keys").has(version)) {
      throw new FormatException(
          "Vault has no such version in use; its latest is " + found.count("latest_version"));
    }
    byte[] point =
        Base64.getDecoder().decode(found.object("keys").object(version).string("public_key"));
    VerificationKey key =
        VerificationKey.parse(
            JsonWriter.compact(
                Map.of("kty", "OKP", "crv", "Ed25519", "x", Base64Url.encode(point))));
    return key.withKeyId(key.thumbprint());
  }
}
