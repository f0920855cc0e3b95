package dev.boundpermit.core.internal.signing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CheckedSignerTest {
  private static final SigningKey KEY = SigningKey.generate();
  private static final byte[] MESSAGE = {1, 2, 3};

  private record Remote(Duration timeout, UnaryOperator<byte[]> call) implements Signer {
    Remote(UnaryOperator<byte[]> call) {
      this(Duration.ofSeconds(5), call);
    }

    @Override
    public VerificationKey verificationKey() {
      return KEY.verificationKey();
    }

    @Override
    public byte[] sign(byte[] message) {
      return call.apply(message);
    }
  }

  @Test
  void onlyASignatureOfThisMessageUnderThisKeyIsReturned() {
    assertThat(CheckedSigner.of(new Remote(KEY::sign)).sign(MESSAGE)).isEqualTo(KEY.sign(MESSAGE));
    for (Remote wrong :
        List.of(
            new Remote(SigningKey.generate()::sign),
            new Remote(message -> null),
            new Remote(message -> new byte[63]),
            new Remote(
                message -> {
                  message[0]++;
                  return KEY.sign(message);
                }))) {
      assertThatThrownBy(() -> CheckedSigner.of(wrong).sign(MESSAGE))
          .isInstanceOf(SigningException.class);
    }
    assertThat(MESSAGE).containsExactly(1, 2, 3);
  }

  @Test
  void aCallThatIgnoresItsInterruptIsStillGivenUp() {
    Semaphore answer = new Semaphore(0);
    Signer signer =
        CheckedSigner.of(
            new Remote(
                Duration.ofMillis(20),
                message -> {
                  answer.acquireUninterruptibly();
                  return KEY.sign(message);
                }));
    assertThatThrownBy(() -> signer.sign(MESSAGE))
        .hasMessage("the signer did not answer within 20 ms");
    answer.release();
  }

  @Test
  void afterASlowFailureCallsFailAtOnceForASecond() {
    AtomicLong now = new AtomicLong();
    AtomicInteger calls = new AtomicInteger();
    Signer signer =
        new CheckedSigner(
            new Remote(
                message -> {
                  if (calls.incrementAndGet() == 1) {
                    now.addAndGet(Duration.ofSeconds(3).toNanos());
                    throw new IllegalStateException("no route");
                  }
                  return KEY.sign(message);
                }),
            now::get);
    assertThatThrownBy(() -> signer.sign(MESSAGE)).hasMessageContaining("no route");
    now.addAndGet(Duration.ofMillis(999).toNanos());
    assertThatThrownBy(() -> signer.sign(MESSAGE)).hasMessageContaining("no route");
    assertThat(calls).hasValue(1);
    now.addAndGet(Duration.ofMillis(1).toNanos());
    assertThat(signer.sign(MESSAGE)).isEqualTo(KEY.sign(MESSAGE));
    assertThat(CheckedSigner.isFailing(signer)).isFalse();
  }

  @Test
  void anInterruptedThreadGetsItsSignatureAndStaysInterrupted() {
    Thread.currentThread().interrupt();
    byte[] signature = CheckedSigner.of(new Remote(KEY::sign)).sign(MESSAGE);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(signature).isEqualTo(KEY.sign(MESSAGE));
  }

  @Test
  void manyMessagesAreSignedSideBySideAndKeepTheirOrder() {
    CountDownLatch together = new CountDownLatch(32);
    Signer signer =
        CheckedSigner.of(
            new Remote(
                message -> {
                  together.countDown();
                  try {
                    together.await();
                  } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                  }
                  return KEY.sign(message);
                }));
    List<byte[]> messages = IntStream.range(0, 70).mapToObj(i -> new byte[] {(byte) i}).toList();
    assertThat(CheckedSigner.signAll(signer, messages))
        .containsExactlyElementsOf(messages.stream().map(KEY::sign).toList());
  }

  @Test
  void aTimeoutThatWouldOutlastATransactionIsRefused() {
    assertThatThrownBy(() -> CheckedSigner.of(new Remote(Duration.ofSeconds(6), KEY::sign)))
        .hasMessageContaining("to 5 s");
  }
}
