/** What the built-in stores share. Not API: it may change in any release. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.store;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
