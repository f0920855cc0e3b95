/** What the filter shares with the proxy. Not a public API. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.servlet.internal;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
