package dev.boundpermit.core.key;

import static org.bouncycastle.util.Arrays.concatenate;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Provider;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/**
 * Amazon Corretto Crypto Provider's signing with one key, which is about three times as fast as
 * BouncyCastle's. Ed25519 is deterministic, so both make the same bytes. Thread-safe.
 */
final class CorrettoSigning {
  /** A program that signs only this often does not wait for the native library to load. */
  private static final int SIGNATURES_BEFORE_LOADING = 64;

  private static final byte[] PKCS8_PREFIX =
      HexFormat.of().parseHex("302e020100300506032b657004220420");

  private final StartedSignatures signers;
  private final UnaryOperator<byte[]> bouncyCastle;
  private final AtomicInteger signaturesSoFar = new AtomicInteger();

  CorrettoSigning(byte[] seed, UnaryOperator<byte[]> bouncyCastle) {
    signers =
        new StartedSignatures(
            signer ->
                signer.initSign(
                    KeyFactory.getInstance("Ed25519")
                        .generatePrivate(
                            new PKCS8EncodedKeySpec(concatenate(PKCS8_PREFIX, seed)))));
    this.bouncyCastle = bouncyCastle;
  }

  /** Signs with Corretto if it is there and works, and otherwise with BouncyCastle. */
  byte[] sign(byte[] message) {
    if (signaturesSoFar.get() < SIGNATURES_BEFORE_LOADING) {
      signaturesSoFar.incrementAndGet();
      return bouncyCastle.apply(message);
    }
    Provider provider = Corretto.provider();
    try {
      return provider == null ? bouncyCastle.apply(message) : signWith(provider, message);
    } catch (GeneralSecurityException | RuntimeException suchAsPastOneMebibyte) {
      return bouncyCastle.apply(message);
    }
  }

  byte[] signWith(Provider provider, byte[] message) throws GeneralSecurityException {
    return signers.use(
        provider,
        signer -> {
          signer.update(message);
          return signer.sign();
        });
  }
}
