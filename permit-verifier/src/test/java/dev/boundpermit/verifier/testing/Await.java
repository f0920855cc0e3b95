package dev.boundpermit.verifier.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for work that the verifier does in the background. */
public final class Await {
  private Await() {}

  /** Returns as soon as the condition holds. The limit of 30 s only ends a test that has failed. */
  public static void eventually(BooleanSupplier condition) {
    for (int i = 0; i < 3000 && !condition.getAsBoolean(); i++) {
      LockSupport.parkNanos(10_000_000);
    }
    assertThat(condition.getAsBoolean()).isTrue();
  }
}
