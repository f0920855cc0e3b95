/**
 * The label of a rule of step 12. Rules come from the trust file or from Java code, and both kinds
 * are named and logged in the same way. This package is not API, and may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.rule;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
