package dev.boundpermit.core.internal.signing;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.io.Uninterruptibles;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A signer that, within its timeout, either returns a signature that verifies under its public key
 * or throws a {@link SigningException}. Thread-safe. Idle threads end by themselves.
 */
public final class CheckedSigner implements Signer {
  private static final int THREADS = 32;

  /** The decider signs inside a transaction, which PostgreSQL ends once it is idle for 10 s. */
  private static final Duration LONGEST_TIMEOUT = Duration.ofSeconds(5);

  private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** No signed format can be this text: it is no token, no JSON, and longer than a hash. */
  private static final String TEST_MESSAGE = "boundpermit checks that this key can sign";

  private record Failure(SigningException cause, long pausedUntil) {}

  private final Signer signer;
  private final VerificationKey key;
  private final Duration timeout;
  private final LongSupplier nanoTime;
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          DaemonThreads.named("signer"));
  private volatile @Nullable Failure lastFailure;

  CheckedSigner(Signer signer, LongSupplier nanoTime) {
    this.signer = signer;
    this.nanoTime = nanoTime;
    key = requireNonNull(signer.verificationKey(), "the signer's verificationKey");
    timeout = signer.timeout();
    if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
      throw new IllegalArgumentException("a signer's timeout must be from a millisecond to 5 s");
    }
    threads.allowCoreThreadTimeOut(true);
  }

  /** Returns the signer with its checks. A key in memory needs none, and is returned as it is. */
  public static Signer of(Signer signer) {
    return requireNonNull(signer, "key") instanceof SigningKey || signer instanceof CheckedSigner
        ? signer
        : new CheckedSigner(signer, System::nanoTime);
  }

  /** Throws unless a signer that {@link #of} returned can sign now. */
  public static void test(Signer signer) {
    if (signer instanceof CheckedSigner checked) {
      var unused = checked.sign(TEST_MESSAGE.getBytes(US_ASCII));
    }
  }

  /** Tells whether the last call failed, for a signer that {@link #of} returned. */
  public static boolean isFailing(Signer signer) {
    return signer instanceof CheckedSigner checked && checked.lastFailure != null;
  }

  /** Signs many messages side by side, with a signer that {@link #of} returned. */
  public static List<byte[]> signAll(Signer signer, List<byte[]> messages) {
    if (!(signer instanceof CheckedSigner checked)) {
      // This thread takes part, so a busy common pool only makes it slower.
      return messages.parallelStream().map(signer::sign).toList();
    }
    List<byte[]> signatures = new ArrayList<>();
    for (int from = 0; from < messages.size(); from += THREADS) {
      signatures.addAll(
          checked.signAtOnce(messages.subList(from, Math.min(messages.size(), from + THREADS))));
    }
    return signatures;
  }

  @Override
  public VerificationKey verificationKey() {
    return key;
  }

  @Override
  public Duration timeout() {
    return timeout;
  }

  @Override
  public byte[] sign(byte[] message) {
    return signAtOnce(List.of(message)).get(0);
  }

  /**
   * After a slow failure, calls fail at once for a moment. Callers that sign one after another, as
   * the decider's writes do, would otherwise each wait for the whole timeout in turn.
   */
  private List<byte[]> signAtOnce(List<byte[]> messages) {
    long start = nanoTime.getAsLong();
    Failure earlier = lastFailure;
    if (earlier != null && start - earlier.pausedUntil() < 0) {
      throw new SigningException(earlier.cause().getMessage(), earlier.cause());
    }
    try {
      List<byte[]> signatures = await(messages);
      lastFailure = null;
      return signatures;
    } catch (SigningException e) {
      long end = nanoTime.getAsLong();
      boolean wasSlow = end - start >= timeout.toNanos() / 2;
      lastFailure =
          new Failure(e, wasSlow ? end + Math.min(end - start, LONGEST_PAUSE_NANOS) : end);
      throw e;
    }
  }

  /**
   * An interrupt does not end the wait: a thread that is being stopped must confirm what it did.
   */
  private List<byte[]> await(List<byte[]> messages) {
    long end = System.nanoTime() + timeout.toNanos();
    List<FutureTask<byte[]>> calls =
        messages.stream().map(message -> new FutureTask<>(() -> checked(message))).toList();
    try {
      calls.forEach(threads::execute);
      List<byte[]> signatures = new ArrayList<>();
      for (FutureTask<byte[]> call : calls) {
        signatures.add(
            Uninterruptibles.uninterruptibly(call, Duration.ofNanos(end - System.nanoTime())));
      }
      return signatures;
    } catch (TimeoutException e) {
      throw new SigningException(
          "the signer did not answer within " + timeout.toMillis() + " ms", e);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new SigningException(
          "the signer failed: "
              + (cause instanceof SigningException known ? known.getMessage() : cause),
          cause);
    } catch (OutOfMemoryError noThread) {
      throw new SigningException("no thread could be started for the signer", noThread);
    } finally {
      for (FutureTask<byte[]> call : calls) {
        if (call.cancel(true)) {
          threads.remove(call);
        }
      }
    }
  }

  /** The signer gets a copy and its answer is copied, so that it can change neither afterwards. */
  private byte[] checked(byte[] message) {
    byte[] signature = requireNonNull(signer.sign(message.clone()), "it returned null").clone();
    if (!key.verifies(message, signature)) {
      throw new SigningException(
          "its signature does not verify under the key "
              + key.thumbprint()
              + "; was the key rotated or replaced?",
          null);
    }
    return signature;
  }

  @Override
  public String toString() {
    return "Signer[" + key.thumbprint() + ']';
  }
}
