package dev.boundpermit.verifier;

/**
 * A rule of your own for step 12. It can refuse what an issuer permitted, but cannot allow what an
 * earlier step refused. It is called from many threads, before the permit is used up, and again for
 * each repeat of a request, so it must have no side effects.
 */
@FunctionalInterface
public interface LocalPolicy {
  /** Tells whether the call may go ahead. An exception is could-not-check. */
  boolean allows(Call call) throws Exception;
}
