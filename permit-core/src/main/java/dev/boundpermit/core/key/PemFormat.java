package dev.boundpermit.core.key;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.io.StringReader;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** Ed25519 keys in PEM, RFC 8410: PKCS#8 of either version, and SubjectPublicKeyInfo. */
final class PemFormat {
  private static final ASN1ObjectIdentifier ED25519 = new ASN1ObjectIdentifier("1.3.101.112");

  private PemFormat() {}

  static KeyMaterial read(String text) {
    String unindented = text.lines().map(String::strip).collect(Collectors.joining("\n"));
    try (PemReader reader = new PemReader(new StringReader(unindented))) {
      PemObject block = reader.readPemObject();
      if (block == null || reader.readPemObject() != null) {
        throw new FormatException("expected exactly one PEM block, on lines of its own");
      }
      return switch (block.getType()) {
        case "PRIVATE KEY" -> privateKey(PrivateKeyInfo.getInstance(block.getContent()));
        case "PUBLIC KEY" -> publicKey(SubjectPublicKeyInfo.getInstance(block.getContent()));
        case "ENCRYPTED PRIVATE KEY" ->
            throw new FormatException("the key is encrypted; decrypt it with openssl pkey");
        default ->
            throw new FormatException(
                "expected an Ed25519 PRIVATE KEY or PUBLIC KEY, not " + quote(block.getType()));
      };
    } catch (FormatException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // BouncyCastle reports bad ASN.1 with unchecked exceptions of many kinds.
      throw new FormatException("the PEM block is damaged", e);
    }
  }

  private static KeyMaterial privateKey(PrivateKeyInfo key) throws IOException {
    requireEd25519(key.getPrivateKeyAlgorithm());
    ASN1BitString statedPublic = key.getPublicKeyData();
    return KeyMaterial.ofPrivate(
        ASN1OctetString.getInstance(key.parsePrivateKey()).getOctets(),
        statedPublic == null ? null : statedPublic.getOctets(),
        null);
  }

  private static KeyMaterial publicKey(SubjectPublicKeyInfo key) {
    requireEd25519(key.getAlgorithm());
    return KeyMaterial.ofPublic(key.getPublicKeyData().getOctets(), null);
  }

  private static void requireEd25519(AlgorithmIdentifier algorithm) {
    if (!ED25519.equals(algorithm.getAlgorithm())) {
      throw new FormatException(
          "only Ed25519 keys are supported, and this one's algorithm is "
              + Text.shorten(algorithm.getAlgorithm().getId()));
    }
  }
}
