package dev.boundpermit.verifier;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import java.util.Objects;
import java.util.concurrent.Callable;

/** Ends the steps with a verdict. It has no stack trace, so that a refusal is cheap. */
final class Stop extends Exception {
  private static final long serialVersionUID = 1L;

  final transient Verdict verdict;

  Stop(Verdict verdict) {
    super(null, null, false, false);
    this.verdict = verdict;
  }

  static Stop refused(Step step, Reason reason, String detail) {
    return new Stop(new Refused(step, reason, detail));
  }

  static Stop refused(Step step, Reason reason, FormatException fault) {
    return refused(step, reason, Objects.toString(fault.getMessage()));
  }

  static Stop refused(Step step, Reason reason, String detail, String expected, String found) {
    return new Stop(new Refused(step, reason, detail).comparing(expected, found));
  }

  static Stop couldNotCheck(Step step, Dependency dependency, String detail) {
    return new Stop(new CouldNotCheck(step, dependency, detail, null));
  }

  /** Calls someone else's code. Whatever it throws, or a null, is neither a refusal nor a pass. */
  static <T> T unlessAnswered(Step step, Dependency dependency, Callable<T> hook) throws Stop {
    try {
      return requireNonNull(hook.call(), "it answered null");
    } catch (Throwable failure) {
      if (failure instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new Stop(new CouldNotCheck(step, dependency, describe(failure), failure));
    }
  }

  static String describe(Throwable failure) {
    String text =
        failure instanceof ConsumeStoreException ? failure.getMessage() : failure.toString();
    return Text.printable(Objects.toString(text));
  }
}
