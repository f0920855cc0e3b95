/** The signed hash chain. Not API: it may change in any release. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.chain;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
