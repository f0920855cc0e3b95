package dev.boundpermit.core.key;

import dev.boundpermit.core.internal.text.FormatException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jspecify.annotations.Nullable;

/**
 * An Ed25519 public key that is known to be sound: a point of the curve's prime order, never one
 * under which anyone can sign. Immutable. Validation costs about as much as checking a signature,
 * so keep the key instead of reading it again.
 */
public final class VerificationKey {
  private final byte[] encoded;
  private final Ed25519.PublicPoint point;
  private final Corretto corretto;
  private final String thumbprint;
  private final @Nullable String keyId;

  private VerificationKey(
      byte[] encoded, Ed25519.PublicPoint point, String thumbprint, @Nullable String keyId) {
    this.encoded = encoded;
    this.point = point;
    this.corretto = new Corretto(encoded);
    this.thumbprint = thumbprint;
    this.keyId = keyId;
  }

  /**
   * Reads a public JWK, or a {@code PUBLIC KEY} in PEM.
   *
   * @throws IllegalArgumentException if it is malformed, private, of another curve or of small
   *     order
   */
  public static VerificationKey parse(String text) {
    KeyMaterial material = KeyMaterial.parse(text);
    if (material.seed != null) {
      throw new FormatException(
          "this is a private key, which only its owner may hold; give the public key");
    }
    return of(material);
  }

  /**
   * Reads a file as {@link #parse} reads text.
   *
   * @throws IllegalArgumentException naming the file and the cause
   */
  public static VerificationKey load(Path file) throws IOException {
    return KeyMaterial.load(file, VerificationKey::parse);
  }

  /**
   * Says, in words for an operator, what makes and checks signatures in this JVM: Amazon Corretto
   * Crypto Provider if it is on the class path and healthy, and otherwise BouncyCastle, with the
   * reason. The system property {@code boundpermit.corretto=false} turns the former off.
   */
  public static String provider() {
    return Corretto.description();
  }

  static VerificationKey of(KeyMaterial material) {
    Ed25519.PublicPoint point = Ed25519.validatePublicKeyFullExport(material.publicKey, 0);
    if (point == null) {
      throw new FormatException(
          "this is not a sound Ed25519 key: it is off the curve, of mixed order, or of small order,"
              + " under which anyone can sign");
    }
    return new VerificationKey(
        material.publicKey, point, JwkFormat.thumbprint(material.publicKey), material.keyId);
  }

  /** Returns the RFC 7638 thumbprint, by which a permit's {@code cnf.jkt} names this key. */
  public String thumbprint() {
    return thumbprint;
  }

  /** Returns the JWK's {@code kid}. A key from PEM has none. */
  public Optional<String> keyId() {
    return Optional.ofNullable(keyId);
  }

  /** Returns this key under another {@code kid}. */
  public VerificationKey withKeyId(String keyId) {
    if (keyId.isEmpty()) {
      throw new IllegalArgumentException("a key's kid must not be empty");
    }
    return new VerificationKey(encoded, point, thumbprint, keyId);
  }

  /** Tells whether the signature is this key's over the message. */
  public boolean verifies(byte[] message, byte[] signature) {
    return verifies(message, 0, message.length, signature);
  }

  /** Does what {@link #verifies(byte[], byte[])} does, for a message that is part of an array. */
  public boolean verifies(byte[] bytes, int offset, int length, byte[] signature) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    // BouncyCastle reads 64 bytes and ignores whatever follows them. It decides whenever Corretto
    // rejects a signature:
    // RFC 8032 allows two equations, and Corretto's holds for fewer signatures.
    return signature.length == Ed25519.SIGNATURE_SIZE
        && (corretto.confirms(bytes, offset, length, signature)
            || Ed25519.verify(signature, 0, point, bytes, offset, length));
  }

  /** Returns the public JWK, on one line, as a trust file lists it. */
  public String toJwk() {
    return JwkFormat.write(encoded, null, keyId);
  }

  byte[] encoded() {
    return encoded;
  }

  /** Two keys are equal when their points and their {@code kid}s are. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof VerificationKey that
        && thumbprint.equals(that.thumbprint)
        && Objects.equals(keyId, that.keyId);
  }

  @Override
  public int hashCode() {
    return thumbprint.hashCode();
  }

  @Override
  public String toString() {
    return "VerificationKey[" + thumbprint + ']';
  }
}
