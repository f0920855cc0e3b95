/** A consume store in Redis or Valkey. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.redis;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
