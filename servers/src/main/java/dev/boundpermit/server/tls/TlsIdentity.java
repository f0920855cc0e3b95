package dev.boundpermit.server.tls;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** A private key with its certificate and that certificate's issuers, ready to serve TLS. */
record TlsIdentity(X509Certificate certificate, SSLContext context) {
  static final String UNSUPPORTED_KEY =
      "the key is of a kind that is not supported; use RSA, Ed25519, or EC on P-256, P-384 or P-521";

  /** The key store never leaves memory, so this protects nothing. */
  private static final char[] NO_PASSWORD = {};

  /** The certificates may be in any order. */
  static TlsIdentity of(List<X509Certificate> certificates, PrivateKey key) {
    List<X509Certificate> chain = chain(certificateOf(key, certificates), certificates);
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry("server", key, NO_PASSWORD, chain.toArray(X509Certificate[]::new));
      KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
      keys.init(store, NO_PASSWORD);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), new TrustManager[0], null);
      return new TlsIdentity(chain.get(0), context);
    } catch (GeneralSecurityException | IOException e) {
      throw new FormatException("they cannot be used for TLS: " + e.getMessage(), e);
    }
  }

  Instant expiry() {
    return certificate.getNotAfter().toInstant();
  }

  /** Returns why a client would refuse the certificate at this time. */
  Optional<String> invalidAt(Instant now) {
    Instant start = certificate.getNotBefore().toInstant();
    if (now.isBefore(start)) {
      return Optional.of("the certificate is not valid until " + start);
    }
    return now.isAfter(expiry())
        ? Optional.of("the certificate expired at " + expiry())
        : Optional.empty();
  }

  private static X509Certificate certificateOf(PrivateKey key, List<X509Certificate> candidates) {
    String algorithm =
        switch (key.getAlgorithm()) {
          case "RSA" -> "SHA256withRSA";
          case "EC" -> "SHA256withECDSA";
          case "EdDSA" -> "EdDSA";
          default -> throw new FormatException(UNSUPPORTED_KEY);
        };
    byte[] signature;
    try {
      Signature signer = Signature.getInstance(algorithm);
      signer.initSign(key);
      signer.update((byte) 0);
      signature = signer.sign();
    } catch (GeneralSecurityException e) {
      throw new FormatException(UNSUPPORTED_KEY, e);
    }
    return candidates.stream()
        .filter(candidate -> verifies(candidate, algorithm, signature))
        .findFirst()
        .orElseThrow(
            () ->
                new FormatException(
                    "the key does not match the certificate of " + name(leaf(candidates))));
  }

  /** Returns the first certificate that is not an authority's, or else the first of all. */
  private static X509Certificate leaf(List<X509Certificate> certificates) {
    return certificates.stream()
        .filter(each -> each.getBasicConstraints() < 0)
        .findFirst()
        .orElse(certificates.get(0));
  }

  private static boolean verifies(X509Certificate certificate, String algorithm, byte[] signature) {
    try {
      Signature verifier = Signature.getInstance(algorithm);
      verifier.initVerify(certificate.getPublicKey());
      verifier.update((byte) 0);
      return verifier.verify(signature);
    } catch (GeneralSecurityException otherKindOfKey) {
      return false;
    }
  }

  private static List<X509Certificate> chain(X509Certificate own, List<X509Certificate> all) {
    List<X509Certificate> chain = new ArrayList<>(List.of(own));
    List<X509Certificate> rest = new ArrayList<>(all);
    rest.remove(own);
    while (!rest.isEmpty()) {
      X509Certificate last = chain.get(chain.size() - 1);
      X509Certificate issuer =
          rest.stream()
              .filter(
                  other -> other.getSubjectX500Principal().equals(last.getIssuerX500Principal()))
              .findFirst()
              .orElseThrow(
                  () ->
                      new FormatException(
                          "the certificate of "
                              + name(rest.get(0))
                              + " is not part of the chain of "
                              + name(own)));
      rest.remove(issuer);
      chain.add(issuer);
    }
    return chain;
  }

  private static String name(X509Certificate certificate) {
    return quote(certificate.getSubjectX500Principal().getName());
  }
}
