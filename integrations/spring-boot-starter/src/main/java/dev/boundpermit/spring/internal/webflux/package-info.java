/** The adapter between WebFlux and the verifier's gate. Not a public API. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.spring.internal.webflux;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
