/**
 * The parts of the HTTP layer that are not API: which requests need a permit, why a request cannot
 * be read, and how a stored response is repeated. This package may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.http;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
