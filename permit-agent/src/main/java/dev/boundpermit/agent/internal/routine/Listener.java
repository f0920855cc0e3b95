package dev.boundpermit.agent.internal.routine;

import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** A requester, as the routine sees it. */
public record Listener(BooleanSupplier waiting, Predicate<CallResult> delivery) {
  /** A thread that gets the outcome as a return value, which it ignores if it was interrupted. */
  public static final Listener IN_PROCESS =
      new Listener(() -> true, result -> !Thread.currentThread().isInterrupted());

  boolean isWaiting() {
    return !Thread.currentThread().isInterrupted() && waiting.getAsBoolean();
  }
}
