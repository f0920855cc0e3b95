package dev.boundpermit.core.key;

import static java.util.Objects.requireNonNull;

import java.lang.ref.WeakReference;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Provider;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Deque;
import java.util.HexFormat;
import java.util.concurrent.ConcurrentLinkedDeque;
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

  private final byte[] seed;
  private final UnaryOperator<byte[]> bouncyCastle;
  private final AtomicInteger signaturesSoFar = new AtomicInteger();

  /** Starting a signer converts the key, so each is kept until the collector takes it. */
  private final Deque<WeakReference<Signature>> spares = new ConcurrentLinkedDeque<>();

  CorrettoSigning(byte[] seed, UnaryOperator<byte[]> bouncyCastle) {
    this.seed = seed;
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
    WeakReference<Signature> kept = spares.pollFirst();
    Signature signer = kept == null ? null : kept.get();
    if (signer == null) {
      signer = Signature.getInstance("Ed25519", provider);
      byte[] encoded = Arrays.copyOf(PKCS8_PREFIX, PKCS8_PREFIX.length + seed.length);
      System.arraycopy(seed, 0, encoded, PKCS8_PREFIX.length, seed.length);
      signer.initSign(
          KeyFactory.getInstance("Ed25519").generatePrivate(new PKCS8EncodedKeySpec(encoded)));
      kept = new WeakReference<>(signer);
    }
    signer.update(message);
    byte[] signature = signer.sign();
    spares.addFirst(requireNonNull(kept));
    return signature;
  }
}
