/**
 * The Spring Boot starter. It builds a verifier from the properties under {@code boundpermit}, puts
 * the servlet filter or a WebFlux filter in front of the application, and lets controllers take the
 * verified action as an argument.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.spring;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
