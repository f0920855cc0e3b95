package dev.boundpermit.core.key;

import dev.boundpermit.core.internal.text.FormatException;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** An Ed25519 private key in memory. Immutable. Only {@link #toPrivateJwk} reveals it. */
public final class SigningKey implements Signer {
  private final byte[] seed;
  private final VerificationKey verificationKey;
  final CorrettoSigning corretto;

  private SigningKey(byte[] seed, VerificationKey verificationKey) {
    this.seed = seed;
    this.verificationKey = verificationKey;
    corretto = new CorrettoSigning(seed, this::signWithBouncyCastle);
  }

  /** Makes a new random key, whose {@code kid} is its thumbprint. */
  public static SigningKey generate() {
    byte[] seed = new byte[Ed25519.SECRET_KEY_SIZE];
    Ed25519.generatePrivateKey(new SecureRandom(), seed);
    VerificationKey key = VerificationKey.of(KeyMaterial.ofPrivate(seed, null, null));
    return new SigningKey(seed, key.withKeyId(key.thumbprint()));
  }

  /**
   * Reads a private JWK, or a {@code PRIVATE KEY} in PEM (PKCS#8, version 1 or 2).
   *
   * @throws IllegalArgumentException if it is malformed, public, encrypted or of another curve
   */
  public static SigningKey parse(String text) {
    KeyMaterial material = KeyMaterial.parse(text);
    if (material.seed == null) {
      throw new FormatException("this is a public key; signing needs the private key");
    }
    return new SigningKey(material.seed, VerificationKey.of(material));
  }

  /**
   * Reads a file as {@link #parse} reads text.
   *
   * @throws IllegalArgumentException naming the file and the cause
   */
  public static SigningKey load(Path file) throws IOException {
    return KeyMaterial.load(file, SigningKey::parse);
  }

  /** Returns the public half, with the same {@code kid}. */
  @Override
  public VerificationKey verificationKey() {
    return verificationKey;
  }

  /** Returns this key under another {@code kid}. */
  public SigningKey withKeyId(String keyId) {
    return new SigningKey(seed, verificationKey.withKeyId(keyId));
  }

  /** Returns the 64-byte signature of a message. */
  @Override
  public byte[] sign(byte[] message) {
    return corretto.sign(message);
  }

  private byte[] signWithBouncyCastle(byte[] message) {
    byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
    Ed25519.sign(seed, 0, verificationKey.encoded(), 0, message, 0, message.length, signature, 0);
    return signature;
  }

  /** Returns the JWK with its secret, on one line. */
  public String toPrivateJwk() {
    return JwkFormat.write(verificationKey.encoded(), seed, verificationKey.keyId().orElse(null));
  }

  @Override
  public String toString() {
    return "SigningKey[" + verificationKey.thumbprint() + ']';
  }
}
