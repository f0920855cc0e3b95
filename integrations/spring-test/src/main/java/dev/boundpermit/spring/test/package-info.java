/** Mints permits and signs MockMvc requests. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.spring.test;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
