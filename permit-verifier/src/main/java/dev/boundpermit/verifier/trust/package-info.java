/** Whom a recipient trusts, for which actions, within which limits. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.trust;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
