/**
 * The verifier as a Jakarta servlet filter. {@link dev.boundpermit.servlet.PermitFilter} lets a
 * request reach the application only with a valid permit, stores the application's response for
 * retries, and adds the signed confirmation. The Spring Boot starter and the proxy are both built
 * on it.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.servlet;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
