package dev.boundpermit.server.tls;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import java.io.IOException;
import java.io.StringReader;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMException;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;

/** The blocks of one PEM file. No message quotes the file, since it may hold a private key. */
final class PemFile {
  private final List<Object> blocks;

  private PemFile(List<Object> blocks) {
    this.blocks = blocks;
  }

  static PemFile parse(byte[] saved) {
    String text = text(saved);
    if (text.contains("BEGIN OPENSSH")) {
      throw new FormatException("this is a key in OpenSSH's format, which TLS does not use");
    }
    List<Object> blocks = new ArrayList<>();
    try (PEMParser parser = new PEMParser(new StringReader(text))) {
      for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
        blocks.add(block);
      }
    } catch (IOException | RuntimeException e) {
      throw new FormatException(
          "PEM block " + (blocks.size() + 1) + " is damaged, cut short or of an unknown kind");
    }
    // The parser skips a block whose first line it does not recognize, as if it were a comment.
    if (Math.max(count(text, "---BEGIN"), count(text, "---END")) != blocks.size()) {
      throw new FormatException(
          "a PEM block is damaged: its BEGIN and END lines must each stand on a line of their own");
    }
    return new PemFile(blocks);
  }

  /** Returns at least one certificate, in the file's order and without duplicates. */
  List<X509Certificate> certificates() {
    List<X509Certificate> found = new ArrayList<>();
    for (Object block : blocks) {
      if (block instanceof X509CertificateHolder certificate) {
        try {
          found.add(new JcaX509CertificateConverter().getCertificate(certificate));
        } catch (CertificateException e) {
          throw new FormatException("certificate " + (found.size() + 1) + " is not valid", e);
        }
      }
    }
    if (!found.isEmpty()) {
      return found.stream().distinct().toList();
    } else if (isEncrypted() || !keys().isEmpty()) {
      throw new FormatException(
          "it holds a private key and no certificate; are the certificate and its key swapped?");
    } else if (has(PKCS10CertificationRequest.class)) {
      throw new FormatException(
          "it holds a request for a certificate; give the certificate that was issued for it");
    }
    throw new FormatException("it holds no certificate in PEM");
  }

  PrivateKey privateKey() {
    List<PrivateKeyInfo> keys = keys();
    if (isEncrypted()) {
      throw new FormatException(
          "the key is encrypted; write a copy with no passphrase: openssl pkey -in KEY -out COPY");
    } else if (keys.size() > 1) {
      throw new FormatException("it holds " + keys.size() + " private keys, and must hold one");
    } else if (keys.isEmpty()) {
      throw new FormatException(
          has(X509CertificateHolder.class)
              ? "it holds a certificate and no private key"
              : "it holds no private key in PEM");
    }
    try {
      return new JcaPEMKeyConverter().getPrivateKey(keys.get(0));
    } catch (PEMException e) {
      throw new FormatException(TlsIdentity.UNSUPPORTED_KEY);
    }
  }

  private List<PrivateKeyInfo> keys() {
    return blocks.stream()
        .map(block -> block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
        .filter(PrivateKeyInfo.class::isInstance)
        .map(PrivateKeyInfo.class::cast)
        .toList();
  }

  private boolean isEncrypted() {
    return has(PKCS8EncryptedPrivateKeyInfo.class) || has(PEMEncryptedKeyPair.class);
  }

  private boolean has(Class<?> kind) {
    return blocks.stream().anyMatch(kind::isInstance);
  }

  /** A chain is often several saved files joined, so a byte order mark may be anywhere in it. */
  private static String text(byte[] saved) {
    try {
      return SavedFiles.text(saved)
          .replace("\uFEFF", "")
          .lines()
          .map(String::strip)
          .collect(Collectors.joining("\n"));
    } catch (FormatException e) {
      throw new FormatException(
          "it is not PEM text in UTF-8; if it is DER or PKCS#12, convert it with openssl", e);
    }
  }

  private static int count(String text, String part) {
    return text.split(part, -1).length - 1;
  }
}
