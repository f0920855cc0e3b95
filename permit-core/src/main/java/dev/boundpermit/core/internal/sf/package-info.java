/**
 * Structured field values (RFC 9651), the syntax of the HTTP fields that carry a request's
 * signature and digest. It is not a public API, and may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.sf;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
