package dev.boundpermit.verifier;

/**
 * The recipient's own say. It can refuse what an issuer permitted, never the reverse. Called from
 * many threads, for repeats too, and before the permit is used up: it must have no effect.
 */
@FunctionalInterface
public interface LocalPolicy {
  /** Tells whether the call may go ahead. An exception is could-not-check. */
  boolean allows(Call call) throws Exception;
}
