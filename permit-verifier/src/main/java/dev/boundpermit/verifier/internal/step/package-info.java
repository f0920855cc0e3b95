/**
 * Steps 1 to 12 of the specification, one class for each. A step takes the results of earlier
 * steps, and either returns its own or throws a {@code StepFailure}. No step changes anything, and
 * each reaches the outside only through {@code Lookups}. The root package runs them in order, and
 * holds step 13, which uses the permit up.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.step;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
