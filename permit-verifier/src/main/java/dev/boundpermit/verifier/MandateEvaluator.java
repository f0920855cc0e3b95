package dev.boundpermit.verifier;

import java.util.Optional;

/**
 * Evaluates the mandate that a permit cites in {@link Permit#mandate}. A mandate is a standing
 * authorization, such as a user's spending instruction, under which the permit was issued. Called
 * from many threads.
 */
@FunctionalInterface
public interface MandateEvaluator {
  /**
   * Returns the ruling on this call, or empty if this kind of mandate is not evaluated here. An
   * exception is could-not-check.
   */
  Optional<MandateRuling> evaluate(Call call) throws Exception;
}
