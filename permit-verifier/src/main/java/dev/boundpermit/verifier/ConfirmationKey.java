package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.io.Probe;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.core.key.SigningKey;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The key that signs confirmations, and whether it can sign now. Thread-safe. */
final class ConfirmationKey {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final Signer signer;
  private final Probe probe;
  private final AtomicLong unsigned = new AtomicLong();
  private final AtomicLong warnedAt = new AtomicLong(System.nanoTime() - TimeUnit.HOURS.toNanos(1));

  ConfirmationKey(Signer key) {
    signer = CheckedSigner.of(key);
    probe =
        new Probe("the signer", signer.timeout().plusSeconds(1), () -> CheckedSigner.test(signer));
  }

  String thumbprint() {
    return signer.verificationKey().thumbprint();
  }

  /** Returns the confirmation, or throws a {@link SigningException}. */
  String sign(Map<String, @Nullable Object> claims) {
    return ConfirmationFormat.sign(claims, signer);
  }

  /**
   * Returns the confirmation. If the signer fails, it logs that once a minute, and returns null.
   */
  @Nullable String trySign(Map<String, @Nullable Object> claims) {
    try {
      return sign(claims);
    } catch (SigningException e) {
      long count = unsigned.incrementAndGet();
      long last = warnedAt.get();
      if (System.nanoTime() - last > TimeUnit.MINUTES.toNanos(1)
          && warnedAt.compareAndSet(last, System.nanoTime())) {
        LOG.log(
            System.Logger.Level.ERROR,
            "a response has no confirmation: " + e.getMessage() + "; so far: " + count);
      }
      return null;
    }
  }

  /** Signs a test message, at most once a second, and returns why that failed. */
  Optional<String> failure() {
    return signer instanceof SigningKey
        ? Optional.empty()
        : probe.failure().map(cause -> Objects.toString(cause.getMessage(), cause.toString()));
  }

  /** If the last signature failed, tries the signer again, and returns why it still fails. */
  Optional<String> lastingFailure() {
    try {
      if (CheckedSigner.isFailing(signer)) {
        CheckedSigner.test(signer);
      }
      return Optional.empty();
    } catch (SigningException e) {
      return Optional.of(e.getMessage());
    }
  }
}
