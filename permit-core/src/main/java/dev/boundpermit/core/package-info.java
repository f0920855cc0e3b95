/**
 * What both sides speak of: the action that a permit is bound to, and the request that carries it.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
