/**
 * Derives the action of an HTTP request as a recipient will, so that an agent can ask for the right
 * permit without writing the action by hand.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.route;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
