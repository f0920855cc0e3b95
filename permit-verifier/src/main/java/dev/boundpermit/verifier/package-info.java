/**
 * Lets an API check that an agent's request was authorized. The request carries a permit, which is
 * a signed token for one action. {@link dev.boundpermit.verifier.PermitVerifier} runs thirteen
 * checks on it, called steps, and returns a {@link dev.boundpermit.verifier.Verdict}. Start there.
 *
 * <p>This package holds the verifier, its verdicts, and the hooks through which you add your own
 * code. It also holds the list of the steps and the last of them, which uses the permit up, so that
 * no other package can construct a verdict. The package {@code trust} says whose permits are
 * accepted, and {@code store} remembers which were used.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
