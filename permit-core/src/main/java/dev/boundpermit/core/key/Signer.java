package dev.boundpermit.core.key;

import java.time.Duration;

/**
 * Signs with one Ed25519 key, wherever that key is kept. A {@link SigningKey} holds it in memory.
 * Implement this for a key that stays in a vault or a key management service.
 *
 * <p>The library calls any other signer than a {@code SigningKey} on threads of its own, up to 32
 * at once. It waits no longer than {@link #timeout}, and checks each signature before it uses it.
 */
public interface Signer {
  /**
   * Returns the public key, without waiting for anything. It must never change: a key that was
   * rotated is another signer.
   */
  VerificationKey verificationKey();

  /**
   * Returns the 64-byte signature of the whole message, as RFC 8032 defines Ed25519 (not
   * Ed25519ph). If it cannot, it throws any unchecked exception. That exception may be logged and
   * shown to callers, so it must hold no secret. The thread is interrupted at the timeout.
   */
  byte[] sign(byte[] message);

  /** Returns how long to wait for one signature, from a millisecond to 5 s. Default: 2 s. */
  default Duration timeout() {
    return Duration.ofSeconds(2);
  }
}
