/**
 * Calls a signer whose key is kept elsewhere, with a limit on the wait and a check of each
 * signature. Everything that takes a signer goes through it. It is not a public API, and may change
 * in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.signing;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
