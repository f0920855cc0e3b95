/**
 * What Spring MVC and WebFlux share: the arguments of a handler, how a verified request is bound,
 * and whether a handler was entered. Not a public API.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.spring.internal.handler;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
