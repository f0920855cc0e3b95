/** What the durable formats share. Not API: it may change in any release. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.sql;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
