/**
 * Derives a request's action by the settings of its type. Step 9 compares that action with the
 * permit's, and an agent derives the same one to ask for its permit. This package is not API, and
 * may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.derivation;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
