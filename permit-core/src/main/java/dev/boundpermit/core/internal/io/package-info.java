/** Files and threads. Not API: it may change in any release. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.io;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
