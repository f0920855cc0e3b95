/**
 * The lines of a recording. While recording, this package notes what key sets, status lists and
 * hooks answered for each request. In a replay it gives the steps those answers again, so that
 * other trust can be tried with no network.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.recording;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
