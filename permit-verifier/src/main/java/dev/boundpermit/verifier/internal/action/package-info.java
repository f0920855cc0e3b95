/** Reads an action's parts out of a request. Not API. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.action;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
