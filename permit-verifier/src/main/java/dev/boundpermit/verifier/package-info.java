/** Checks a request's permit. Start at {@link dev.boundpermit.verifier.PermitVerifier}. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
