/**
 * What the filter and the servers need so that no caller's request bodies starve the others: a
 * buffer, an estimate of what parsing costs, and a fair division of memory and threads. Not a
 * public API.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.body;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
