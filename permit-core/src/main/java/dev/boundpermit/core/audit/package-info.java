/** Events, and the signed log that keeps them. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.audit;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
