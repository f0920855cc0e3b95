/** RFC 9651 structured fields. Not API: it may change in any release. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.sf;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
