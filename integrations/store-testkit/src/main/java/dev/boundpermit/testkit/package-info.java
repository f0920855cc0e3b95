/** Tests that every consume store must pass. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.testkit;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
