package dev.boundpermit.core.internal.io;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waiting that an interrupt does not end. */
public final class Uninterruptibles {
  private Uninterruptibles() {}

  /** Returns the answer, and leaves the thread interrupted if it was. */
  public static <T> T uninterruptibly(Future<T> answer, Duration timeout)
      throws ExecutionException, TimeoutException {
    long end = System.nanoTime() + timeout.toNanos();
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return answer.get(end - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
