/** A servlet filter that demands a permit, and confirms what the application did. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.servlet;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
