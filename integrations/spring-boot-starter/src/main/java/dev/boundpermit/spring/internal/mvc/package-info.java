/** What the starter adds to Spring MVC behind the servlet filter. Not a public API. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.spring.internal.mvc;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
