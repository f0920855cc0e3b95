/** Mints permits, and signs the requests that carry them. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.issuer;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
